package request

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

// Lint predicts the runs, with no cluster. Flags are those that check needs to make one of them.
func (c *Check) Lint(ctx context.Context, flags []string) (*result.Report, error) {
	entries, err := c.ownEntries()
	if err != nil {
		return nil, err
	}
	found := &result.Report{
		SchemaVersion: result.SchemaVersion, FailOn: result.Severity(c.request.FailOn), Notes: c.notes, Kubernetes: c.cluster.Kubernetes,
		Runs: make([]result.Run, len(entries)),
	}
	var group errgroup.Group
	// Engines share renderings, and so often wait for each other.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		group.Go(func() error {
			if ctx.Err() == nil {
				found.Runs[i] = c.options.Lint(entry, c.cluster, flags)
			}
			return context.Cause(ctx)
		})
	}
	return found, group.Wait()
}

// ownEntries are those that --only and --shard leave.
func (c *Check) ownEntries() ([]batch.Entry, error) {
	var entries []batch.Entry
	for _, t := range c.trials {
		entries = append(entries, t.Entry)
	}
	entries, err := c.options.Narrow(entries)
	return c.options.Share(entries), err
}
