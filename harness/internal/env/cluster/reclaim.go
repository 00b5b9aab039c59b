package cluster

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/lease"
	"github.com/seatrial/seatrial/harness/internal/progress"
)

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
