// Package batch makes runs side by side, and holds the results to their expectations.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lease"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/result"
)

const modelNote = "flux-model is seatrial's own model of helm-controller, not Flux"

// Batch is a set of runs that have been checked and not yet started.
type Batch struct {
	Env      Environment
	Progress progress.Sink
	Options  Options
	// Spare, if set, gives an environment for a further cluster.
	Spare func(*env.Cluster) Environment
	// Snapshots, if set, is shown the steps that go wrong.
	Snapshots Snapshots
	// PrePull is for a chart that has no expectations: it pulls the images first, and makes a control run where one would settle a doubt.
	PrePull bool
	// Credentials lets those pulls use the user's.
	Credentials bool
	// Flags are those that a command needs to make one of the runs again.
	Flags []string

	cluster *env.Cluster
	jobs    []*job
	// held tells whether the nodes have an image. It is nil on the user's cluster.
	held   func(string) bool
	leases *lease.Directory[reservation]

	mu          sync.Mutex
	done, total int
}

// Snapshots keeps what a cluster shows of the steps that go wrong, beside what their runs found.
type Snapshots interface {
	Take(ctx context.Context, r *run.Run, step int) error
	Label(result.Run) error
}

// Run returns an error and no report if nothing could be run. If ctx ends later, the report is partial.
// An error beside a report is one of clean-up, which AwaitGone completes. It starts no cluster if no entry needs one.
func (b *Batch) Run(ctx context.Context, entries []Entry) (*result.Report, error) {
	entries, err := trial.Narrow(b.Options.Only, entries, Entry.Names)
	if err != nil {
		return nil, err
	}
	report := &result.Report{SchemaVersion: result.SchemaVersion, Kind: result.RunReport, Runs: []result.Run{}}
	for _, entry := range trial.Share(b.Options.ForTrials(), entries) {
		if entry.Skipped == "" && entry.Failure == nil {
			entry.Trial = entry.ServedBy(func(id engine.ID) (engine.ID, string) { return b.Env.Serving(ctx, id) })
		}
		for repeat := range max(b.Options.Repeat, 1) {
			j := b.Options.job(entry)
			if b.jobs = append(b.jobs, j); b.Options.Repeat > 1 {
				j.repeat = repeat + 1
			}
		}
	}
	if len(b.jobs) == 0 && len(entries) > 0 {
		report.Notes = []string{fmt.Sprintf("Shard %s is empty: there are only %d runs.", b.Options.Shard, len(entries))}
	}
	var leftovers error
	if len(b.viable()) > 0 {
		for _, step := range []func(context.Context) error{b.chooseFlux, b.prepare, b.reclaim, b.prerender} {
			if err := step(ctx); err != nil {
				return nil, err
			}
		}
		leftovers = b.schedule(ctx, b.viable())
		leftovers = errors.Join(leftovers, b.schedule(ctx, b.addControls(ctx)))
		report.Kubernetes, report.Interrupted = b.cluster.Kubernetes, ctx.Err() != nil
	}
	b.corroborate()
	for _, j := range b.jobs {
		report.Runs = append(report.Runs, j.conclude(b.Flags))
	}
	analysis.Classify(report)
	return report, errors.Join(leftovers, b.record(report.Runs))
}

// viable lists the jobs that nothing has ruled out yet.
func (b *Batch) viable() []*job {
	return slices.DeleteFunc(slices.Clone(b.jobs), func(j *job) bool { return j.failure != nil })
}

// chooseFlux puts the model in the place of a controller that cannot be had, unless that was asked for by name.
func (b *Batch) chooseFlux(ctx context.Context) error {
	for _, j := range b.viable() {
		var err error
		if j.run.EngineID, err = b.fluxOrModel(ctx, j, j.Choice.ID, j.Choice.MayUseModel); err != nil {
			return err
		}
		for i, step := range j.run.Script.Steps {
			// A scenario's step that names flux means any Flux, as its list of engines does.
			if j.run.Script.Steps[i].Engine, err = b.fluxOrModel(ctx, j, step.Engine, j.Expect != nil && step.Engine.Version == ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// fluxOrModel gives the engine to run for id, and notes on the job if that is the model.
func (b *Batch) fluxOrModel(ctx context.Context, j *job, id engine.ID, mayUseModel bool) (engine.ID, error) {
	if id.Family == engine.FluxModel {
		j.AddNote(modelNote + "; it was asked for by name")
	}
	if id.Family != engine.Flux || b.Env.IsExisting() {
		return id, nil
	}
	switch _, err := b.Env.Build(ctx, id); {
	case errors.Is(err, images.ErrUnavailable) && mayUseModel:
		j.AddNote(modelNote + "; no helm-controller image can be had here, and no --flux-binary was given")
		return id.As(engine.FluxModel), nil
	case errors.Is(err, images.ErrUnavailable):
		return id, fmt.Errorf("flux cannot run here: %w; ask for flux-model instead", err)
	default:
		return id, unlessPull(err)
	}
}

// unlessPull lets the batch go on without an engine whose image a registry refuses. That engine's own runs meet the error again.
func unlessPull(err error) error {
	if errors.Is(err, images.ErrPull) {
		return nil
	}
	return err
}

// prepare boots the cluster while images are built. No run starts before the builds have ended: beside a compiler, the node fails containers.
func (b *Batch) prepare(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		b.cluster, err = b.Env.Cluster(ctx, cmp.Or(b.Options.Keep, KeepNever) != KeepNever)
		return err
	})
	var built []engine.ID
	for _, j := range b.viable() {
		for _, id := range j.run.Script.Engines(j.run.EngineID) {
			if !b.Env.IsExisting() && !slices.ContainsFunc(built, id.Equal) {
				built = append(built, id)
				group.Go(func() error {
					_, err := b.Env.Build(ctx, id)
					return unlessPull(err)
				})
			}
		}
	}
	return group.Wait()
}

// prerender renders each job's charts, and puts in the cluster what their pods need.
func (b *Batch) prerender(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, j := range b.viable() {
		group.Go(func() error {
			if j.run.Cluster = b.cluster.ClusterInfo; ctx.Err() == nil {
				if j.failure = j.run.Prerender(ctx); j.failure == nil {
					j.failure = j.run.SkipReason()
				}
			}
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil || b.cluster.Existing {
		return err
	}
	if err := b.Env.Provide(ctx, b.cluster, b.images()); err != nil {
		return err
	}
	if b.PrePull {
		if err := b.pull(ctx, b.images()); err != nil {
			return err
		}
	}
	held, err := b.Env.Held(ctx, b.cluster)
	b.held = held
	return err
}

// images lists those that the viable jobs' pods name. No job may be under way.
func (b *Batch) images() (named []string) {
	for _, j := range b.viable() {
		named = append(named, j.run.Images()...)
	}
	return named
}
