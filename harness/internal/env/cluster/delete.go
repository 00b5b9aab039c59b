package cluster

import (
	"context"
	"fmt"
	"os"
	"time"
)

const deleteTimeout = time.Minute

// Delete removes the cluster's container, volume, kubeconfig and record. It does so even if ctx has ended,
// as it has after Ctrl-C, and it may be called again.
func (c *Cluster) Delete(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteTimeout)
	defer cancel()
	err := c.progress.Do("delete cluster "+c.name, func() error {
		if err := c.removeContainers(ctx); err != nil {
			return err
		}
		// On Podman kind makes the node's volume first, so it can be there with no container.
		if err := c.eachNode(func(node string) error { return c.record.Runtime.RemoveVolumes(ctx, node+"=true") }); err != nil {
			return err
		}
		return os.RemoveAll(string(c.home))
	})
	if err != nil {
		return fmt.Errorf("delete cluster %s: %w", c.name, err)
	}
	if c.lease != nil {
		return c.lease.Close()
	}
	return nil
}

func (c *Cluster) containers(ctx context.Context) ([]string, error) {
	return c.record.Runtime.Containers(ctx, "io.x-k8s.kind.cluster="+c.name)
}

func (c *Cluster) removeContainers(ctx context.Context) error {
	containers, err := c.containers(ctx)
	if err != nil {
		return err
	}
	for _, name := range containers {
		if err := c.record.Runtime.Remove(ctx, name); err != nil {
			return err
		}
	}
	return nil
}
