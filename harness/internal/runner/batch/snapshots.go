package batch

import (
	"context"
	"errors"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/result"
)

// takeSnapshots has a run show each step that goes wrong to seatrial diagnose, with the step's own limits, if that was asked for.
func (b *Batch) takeSnapshots(j *job) {
	if b.Options.Snapshots == "" {
		return
	}
	taken := map[int]bool{}
	j.run.Snapshot = func(ctx context.Context, step int) error {
		if taken[step] {
			return nil
		}
		taken[step] = true
		planned := j.run.Script.Steps[step]
		request := diagnose.Request{
			Name: j.run.Script.Release, Namespace: j.run.Namespace, Context: "seatrial", Limits: diagnose.Limits{Timeout: planned.Timeout, Patience: planned.Patience},
		}
		return diagnose.Samples(b.Options.Snapshots).Take(ctx, j.run.Cluster.Client.Config(), request, j.Script.Name, j.run.EngineID.String(), step)
	}
}

// labelSnapshots saves each run's result beside its snapshots.
func (b *Batch) labelSnapshots(runs []result.Run) (err error) {
	for _, run := range runs {
		if b.Options.Snapshots != "" {
			err = errors.Join(err, diagnose.Samples(b.Options.Snapshots).Label(run))
		}
	}
	return err
}
