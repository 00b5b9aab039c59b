package enginetest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
)

// Deploy carries out any action: the pre hooks, the release's own objects, then the post hooks.
// It waits for each hook, and for the Deployments unless the engine has the option nowait.
func (r *Release) Deploy(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	switch err := r.deploy(ctx, request); {
	case err == nil:
		return engine.Outcome{Claim: result.Succeeded}, nil
	case ctx.Err() != nil:
		return engine.Outcome{Claim: result.Stuck, Message: context.DeadlineExceeded.Error()}, nil
	default:
		return engine.Outcome{Claim: result.Failed, Message: err.Error()}, nil
	}
}

func (r *Release) deploy(ctx context.Context, request engine.Request) error {
	objects, err := render.New(request.Release, render.For(r.engine.Cluster.Kubernetes, r.engine.Cluster.APIVersions...)).Draw(0)
	if err != nil {
		return err
	}
	r.SetManifest(objects)
	for _, phase := range []lifecycle.Phase{lifecycle.Pre, lifecycle.Main, lifecycle.Post} {
		due := slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return !lifecycle.HelmOrder().Runs(o, request.Action, phase) })
		if phase == lifecycle.Main && request.Action != result.Test {
			if err := r.prune(ctx, due); err != nil {
				return err
			}
		}
		for _, do := range []func(context.Context, dynamic.ResourceInterface, manifest.Object) error{apply, r.await} {
			if err := r.each(ctx, due, do); err != nil {
				return err
			}
		}
	}
	return nil
}

// prune deletes what the last deployment had, and the next one lacks.
func (r *Release) prune(ctx context.Context, next manifest.Manifest) error {
	gone := slices.DeleteFunc(r.deployed, func(o manifest.Object) bool {
		_, stays := next.Find(o.Ref)
		return stays
	})
	r.deployed = next
	return r.each(ctx, gone, remove)
}

func (r *Release) each(ctx context.Context, objects manifest.Manifest, do func(context.Context, dynamic.ResourceInterface, manifest.Object) error) error {
	for _, object := range objects {
		resource, err := r.engine.Cluster.Client.In(cmp.Or(object.Body.GetNamespace(), r.Namespace), object.Body.GroupVersionKind().GroupKind())
		if err == nil {
			err = do(ctx, resource, object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func remove(ctx context.Context, resource dynamic.ResourceInterface, object manifest.Object) error {
	return kube.IgnoreNotFound(resource.Delete(ctx, object.Ref.Name(), metav1.DeleteOptions{}))
}

func apply(ctx context.Context, resource dynamic.ResourceInterface, object manifest.Object) error {
	if len(object.HelmHooks) > 0 {
		if err := remove(ctx, resource, object); err != nil {
			return err
		}
	}
	_, err := resource.Apply(ctx, object.Ref.Name(), object.Body, metav1.ApplyOptions{FieldManager: "helm"})
	return err
}

func (r *Release) await(ctx context.Context, resource dynamic.ResourceInterface, object manifest.Object) error {
	isHook := object.Ref.Kind() == "Job" && len(object.HelmHooks) > 0
	if !isHook && (object.Ref.Kind() != "Deployment" || r.Options.Has("nowait")) {
		return nil
	}
	return kube.Until(ctx, resource, object.Ref.Name(), func(live *map[string]any) (bool, error) {
		if live == nil {
			return false, nil
		}
		count := func(field string) int64 {
			number, _, _ := unstructured.NestedInt64(*live, "status", field)
			return number
		}
		switch {
		case !isHook:
			return count("readyReplicas") == count("replicas"), nil
		case count("failed") > 0:
			return false, fmt.Errorf("job %s failed: BackoffLimitExceeded", object.Ref.Name())
		}
		return count("succeeded") > 0, nil
	})
}
