package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/env/container"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// Create boots a temporary cluster, which the caller must Delete. It returns once the node has its egress rules and is ready,
// and DNS and default ServiceAccounts work. After an error, or if ctx ends, nothing is left behind.
func Create(ctx context.Context, opts Options) (*Cluster, error) {
	c, err := named("seatrial-"+strings.ToLower(rand.Text()[:8]), opts.Progress)
	if err != nil {
		return nil, err
	}
	all, err := temporaries()
	if err == nil {
		c.lease, err = all.Acquire(ctx, c.name, c.name)
	}
	if err != nil {
		return nil, err
	}
	if err := c.create(ctx, opts); err != nil {
		// If it could not be deleted, its folder is still there, and a later run tries again.
		if _, statErr := os.Stat(string(c.home)); statErr != nil {
			err = errors.Join(err, c.lease.Close())
		}
		return nil, err
	}
	return c, nil
}

func (c *Cluster) create(ctx context.Context, opts Options) error {
	shape, err := opts.Shape.config()
	if err != nil {
		return err
	}
	node, err := c.prepare(ctx, opts)
	if err != nil {
		return err
	}
	c.record.Workers, c.record.Shape = len(shape.Nodes)-1, digest(shape)
	c.record.Audited = !hasOwnAudit(shape)
	task := fmt.Sprintf("boot Kubernetes %s on %s", c.Kubernetes(), c.Runtime())
	if err := c.progress.Do(task, func() error { return c.boot(ctx, shape, node, opts) }); err != nil {
		return errors.Join(fmt.Errorf("%s: %w", task, c.record.Runtime.ExplainRefusal(err)), c.Delete(ctx))
	}
	return nil
}

// prepare finds a runtime and gives it the node image. It leaves nothing to clean up.
func (c *Cluster) prepare(ctx context.Context, opts Options) (images.Node, error) {
	if opts.Images == nil {
		return images.Node{}, errors.New("a new cluster needs an image store")
	}
	release, err := images.KubernetesRelease(opts.Kubernetes)
	if err != nil {
		return images.Node{}, err
	}
	runtime, err := container.Detect(ctx)
	if err != nil {
		return images.Node{}, err
	}
	if err := ensureKernelModules(runtime); err != nil {
		return images.Node{}, err
	}
	offline, err := opts.Images.Offline(ctx)
	if err != nil {
		return images.Node{}, err
	}
	c.record = record{Runtime: runtime, Kubernetes: release, Offline: offline, ExtraCAs: opts.Images.ExtraCAs()}

	node, err := opts.Images.Node(ctx, opts.Kubernetes)
	if err != nil || runtime.HasImage(ctx, node.Ref) {
		return node, err
	}
	return node, c.progress.Do("load the node image into "+c.Runtime(), func() error {
		return runtime.Load(ctx, node.Archive)
	})
}
