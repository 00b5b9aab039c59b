package env

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// pullsAtOnce keeps a chart of many images from being taken for abuse.
const pullsAtOnce = 4

// Provide loads those of the named images that are servers which seatrial offers.
func (e *Environment) Provide(ctx context.Context, c *Cluster, named []string) error {
	group, ctx := errgroup.WithContext(ctx)
	for ref, obtain := range e.images.Servers() {
		if !slices.Contains(named, ref) {
			continue
		}
		group.Go(func() error {
			image, err := obtain(ctx)
			if err != nil {
				return err
			}
			return c.Kind.Load(ctx, image)
		})
	}
	return group.Wait()
}

// Held gives a test of whether the nodes have an image now.
func (*Environment) Held(ctx context.Context, c *Cluster) (func(ref string) bool, error) {
	names, err := c.Kind.Images(ctx)
	return func(ref string) bool {
		name, err := images.NodeName(ref)
		return err == nil && slices.Contains(names, name)
	}, err
}

// Pull puts on the nodes each image that they lack, and says by name why it could not get the others.
func (e *Environment) Pull(ctx context.Context, c *Cluster, named []string, withCredentials bool) (map[string]error, error) {
	held, err := e.Held(ctx, c)
	if err != nil {
		return nil, err
	}
	named = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(named))), held)
	refusals := make([]error, len(named))
	runsAMD64 := sync.OnceValue(func() bool { return c.Kind.RunsAMD64(ctx) })
	how := images.Pulling{Credentials: withCredentials, Emulates: func(architecture string) bool { return architecture == "amd64" && runsAMD64() }}
	group, pulling := errgroup.WithContext(ctx)
	group.SetLimit(pullsAtOnce)
	for i, ref := range named {
		group.Go(func() error {
			var image images.Image
			if image, refusals[i] = e.images.ChartImage(pulling, ref, how); refusals[i] != nil {
				return pulling.Err()
			}
			name, err := images.NodeName(ref)
			if err == nil {
				err = c.Kind.Load(pulling, image)
			}
			if err != nil {
				return err
			}
			return c.Kind.Alias(pulling, image.Ref, name)
		})
	}
	err = group.Wait()
	missing := map[string]error{}
	for i, refusal := range refusals {
		if refusal != nil {
			missing[named[i]] = refusal
		}
	}
	return missing, err
}
