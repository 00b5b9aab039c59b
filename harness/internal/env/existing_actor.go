package env

import (
	"context"
	"errors"
	"runtime"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// pushActor puts the actor where the user's cluster can pull it, if the user has said where that is.
func (e *Environment) pushActor(ctx context.Context, c *Cluster) error {
	if e.options.ActorRepository == "" {
		return nil
	}
	architectures, err := c.architectures(ctx)
	if err != nil {
		return err
	}
	actor, err := e.images.PushActor(ctx, e.options.ActorRepository, architectures...)
	c.forEngines.Actor = actor
	return err
}

// visibleNodes is empty for a user who may not list them.
func (c *Cluster) visibleNodes(ctx context.Context) ([]corev1.Node, error) {
	nodes, err := c.Client.Typed.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	return nodes.Items, nil
}

// architectures are those of the Linux nodes. Where none can be seen, it is this machine's.
func (c *Cluster) architectures(ctx context.Context) ([]string, error) {
	nodes, err := c.visibleNodes(ctx)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, node := range nodes {
		if node.Status.NodeInfo.OperatingSystem == "linux" {
			found = append(found, node.Status.NodeInfo.Architecture)
		}
	}
	if len(found) == 0 {
		return []string{runtime.GOARCH}, nil
	}
	return slices.Compact(slices.Sorted(slices.Values(found))), nil
}

// RequireOwn gives a SkipError unless the user's cluster can start a pod of an image that seatrial makes.
func (e *Environment) RequireOwn(ctx context.Context, c *Cluster, ref string) error {
	has, err := e.ownImages.Do(ctx, ref, func() (bool, error) {
		if ref != images.ActorRef {
			return c.nodesList(ctx, ref)
		}
		// A node lists only its 50 largest images, and the actor is small.
		probe := c.forEngines
		probe.Actor = engine.Image{Ref: ref}
		err := probe.Start(ctx, engine.Helper{Name: "actor-probe", Args: []string{"charts"}, Port: 80, Target: 8080})
		if _, lacksIt := errors.AsType[engine.SkipError](err); lacksIt {
			return false, nil
		}
		return true, err
	})
	if err == nil && !has {
		return engine.SkipError("its pods run " + ref + ", which no registry serves and the cluster's nodes do not have")
	}
	return err
}

// nodesList reports whether a node's status names an image.
func (c *Cluster) nodesList(ctx context.Context, ref string) (bool, error) {
	nodes, err := c.visibleNodes(ctx)
	return slices.ContainsFunc(nodes, func(node corev1.Node) bool {
		return slices.ContainsFunc(node.Status.Images, func(image corev1.ContainerImage) bool { return slices.Contains(image.Names, ref) })
	}), err
}
