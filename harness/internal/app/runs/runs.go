// Package runs sets up the batches of every command that needs a cluster.
package runs

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
)

// NewBatch makes its runs in an environment. Flags are as in batch.Batch.
func NewBatch(on *env.Environment, sink progress.Sink, options batch.Options, flags []string) *batch.Batch {
	b := &batch.Batch{Env: on, Progress: sink, Options: options, Flags: flags}
	b.Spare = func(c *env.Cluster) batch.Environment { return on.Spare(c) }
	if options.Snapshots != "" {
		b.Snapshots = snapshots{diagnose.Samples(options.Snapshots)}
	}
	return b
}

// snapshots shows a step to seatrial diagnose, with the step's own limits.
type snapshots struct{ diagnose.Samples }

func (s snapshots) Take(ctx context.Context, r *run.Run, step int) error {
	planned := r.Script.Steps[step]
	request := live.Request{
		Name: r.Script.Release, Namespace: r.Namespace, Context: "seatrial",
		Limits: live.Limits{Timeout: planned.Timeout, Patience: planned.Patience},
	}
	return s.Samples.Take(ctx, r.Cluster.Client.Config(), request, r.Script.Name, r.EngineID.String(), step)
}
