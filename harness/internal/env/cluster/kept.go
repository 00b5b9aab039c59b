package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/env/container"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/lease"
	"github.com/seatrial/seatrial/harness/internal/progress"
)

const (
	livenessTimeout = 20 * time.Second
	downAdvice      = "remove it with: seatrial cluster down"
)

// ErrNoKept means that no cluster is being kept.
var ErrNoKept = errors.New("no cluster is kept")

var errUnfinished = errors.New("it is still starting, or its start was cut short")

// Up returns the kept cluster, and first creates it if there is none, or resumes it if it is stopped. Callers at the same time get the same one.
func Up(ctx context.Context, opts Options) (*Cluster, error) {
	c, unlock, err := lockKept(ctx, opts.Progress)
	if err != nil {
		return nil, err
	}
	defer unlock()
	kept, err := Kept(ctx, opts)
	if errors.Is(err, ErrStopped) {
		return c, c.resume(ctx)
	}
	if !errors.Is(err, ErrNoKept) && !errors.Is(err, errUnfinished) {
		return kept, err
	}
	// Under the lock, whatever is there was left by a start that died, or has lost its record.
	if _, err := c.removeRemains(ctx); err != nil {
		return nil, err
	}
	if err := c.create(ctx, opts); err != nil {
		return nil, err
	}
	return c, nil
}

// Kept returns the kept cluster, after checking that it is alive, has its egress rules, and is what opts ask for.
// If there is none, it returns ErrNoKept without asking any runtime.
func Kept(ctx context.Context, opts Options) (*Cluster, error) {
	release, err := images.KubernetesRelease(opts.Kubernetes)
	if err != nil {
		return nil, err
	}
	forced, err := container.Forced()
	if err != nil {
		return nil, err
	}
	shape, err := opts.Shape.config()
	if err != nil {
		return nil, err
	}
	c, _, err := locateKept(opts.Progress)
	if err != nil {
		return nil, err
	}
	switch err = c.loadRecord(); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNoKept
	case err != nil:
		err = fmt.Errorf("its record is damaged: %w", err)
	case !c.record.Ready:
		err = errUnfinished
	case opts.Kubernetes != "" && release != c.Kubernetes():
		err = fmt.Errorf("it runs Kubernetes %s, not %s", c.Kubernetes(), opts.Kubernetes)
	case opts.Shape != Shape{} && digest(shape) != c.record.Shape:
		err = fmt.Errorf("its nodes (it has %d) are not those that --nodes or --kind-config ask for", c.Nodes())
	case forced != "" && forced != c.record.Runtime:
		err = fmt.Errorf("it runs on %s, not %s", c.Runtime(), forced)
	default:
		err = c.revisit(ctx)
	}
	if errors.Is(err, ErrStopped) {
		return nil, fmt.Errorf("the kept cluster %s %w", c.name, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the kept cluster %s: %w; %s", c.name, err, downAdvice)
	}
	return c, nil
}

// Release is the Kubernetes release that a run with these options would meet. It asks no cluster.
func Release(opts Options) (string, error) {
	if c, _, err := locateKept(nil); opts.Kubernetes == "" && err == nil && c.loadRecord() == nil {
		return c.Kubernetes(), nil
	}
	return images.KubernetesRelease(opts.Kubernetes)
}

// Down removes the kept cluster, even a stopped or half-made one, and tells whether there was one.
func Down(ctx context.Context) (found bool, err error) {
	c, unlock, err := lockKept(ctx, nil)
	if err != nil {
		return false, err
	}
	defer unlock()
	return c.removeRemains(ctx)
}

// locateKept names the kept cluster after the folder that records it. So it is found again when the cache
// has been emptied, and two users of one runtime do not share it.
func locateKept(reporter progress.Reporter) (*Cluster, cache.Dir, error) {
	clusters, err := cache.User("clusters")
	if err != nil {
		return nil, "", err
	}
	c, err := named("seatrial-kept-"+cache.Key(string(clusters))[:6], reporter)
	return c, clusters, err
}

func lockKept(ctx context.Context, reporter progress.Reporter) (c *Cluster, unlock func(), err error) {
	c, clusters, err := locateKept(reporter)
	if err != nil {
		return nil, nil, err
	}
	unlock, err = clusters.Lock(ctx, "kept")
	return c, unlock, err
}

func (c *Cluster) revisit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, livenessTimeout)
	defer cancel()
	if err := errors.Join(c.record.Runtime.Configure(ctx), c.connectThroughFile()); err != nil {
		return err
	}
	switch err := c.checkEgressRules(ctx); {
	case c.record.Resuming, err != nil && c.isResumable() && c.isStopped(ctx):
		return ErrStopped
	case err != nil:
		return fmt.Errorf("its node is stopped, or lost its egress rules in a restart (%w)", err)
	}
	return c.apiReady(ctx)
}

func (c *Cluster) removeRemains(ctx context.Context) (found bool, err error) {
	if c.loadRecord() == nil {
		if err := c.record.Runtime.Configure(ctx); err != nil {
			return true, err
		}
		return true, c.Delete(ctx)
	}
	// With no record to go by, only the runtime can tell.
	_, statErr := os.Stat(string(c.home))
	found = statErr == nil
	if c.record.Runtime, err = container.Detect(ctx); errors.Is(err, container.ErrNoRuntime) {
		return found, os.RemoveAll(string(c.home))
	} else if err != nil {
		return found, err
	}
	containers, err := c.containers(ctx)
	if err != nil || (!found && len(containers) == 0) {
		return found, err
	}
	return true, c.Delete(ctx)
}

// temporaries lists the clusters that should go when their process does.
func temporaries() (lease.Directory[string], error) {
	folder, err := cache.User("temporary")
	return lease.Directory[string]{Dir: folder}, err
}

// Reclaim deletes the temporary clusters of processes that were killed.
func Reclaim(ctx context.Context, reporter progress.Reporter) error {
	all, err := temporaries()
	if err != nil {
		return err
	}
	return all.Reclaim(func(name string) error {
		c, err := named(name, reporter)
		if err == nil {
			_, err = c.removeRemains(ctx)
		}
		return err
	})
}

// Folder is for files about the cluster, which go with it.
func (c *Cluster) Folder(name string) cache.Dir { return cache.Dir(c.home.Path(name)) }
