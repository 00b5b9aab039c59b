package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/stage"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	// closeLimit bounds the clean-up of one run, and goneLimit the wait for all namespaces to go.
	closeLimit = 25 * time.Second
	goneLimit  = 90 * time.Second
)

// schedule carries out every job, and returns what went wrong in cleaning up.
func (b *Batch) schedule(ctx context.Context, on *stage.Stage, site *stage.Site) error {
	door := newDoor(b.config.Parallel)
	errs := make([]error, len(b.jobs))
	var all sync.WaitGroup
	for i, j := range b.jobs {
		all.Go(func() {
			if j.run.Engine, j.failure = on.Engine(ctx, site, j.run.EngineName); j.failure != nil {
				b.announce(ctx, j)
				return
			}
			place := &ticket{footprint: j.footprint, effort: j.effort(), stalledByCRDs: j.run.Engine.Traits().StalledByCRDs}
			if j.failure = door.enter(ctx, place); j.failure == nil {
				defer door.leave(place)
				errs[i] = b.carryOut(ctx, j, on.IsTemporary())
			}
		})
	}
	all.Wait()
	if on.IsTemporary() || ctx.Err() != nil {
		return errors.Join(errs...)
	}
	return errors.Join(append(errs, b.config.Progress.Do("remove the runs' namespaces", func() error { return b.awaitGone(ctx) }))...)
}

// carryOut returns only an error of clean-up: that of the run is the job's.
func (b *Batch) carryOut(ctx context.Context, j *job, temporary bool) error {
	j.failure = j.run.Execute(ctx)
	if ctx.Err() != nil && temporary {
		return nil // the cluster is about to go
	}
	ended := b.announce(ctx, j)
	j.kept = b.config.Keep == KeepAlways || b.config.Keep == KeepFailed && !ended.Passed() && ctx.Err() == nil
	// What another run needs the name of cannot be left in place.
	if j.kept = j.kept && !b.stillNeeded(j); j.kept {
		return nil
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeLimit)
	defer cancel()
	if err := j.run.Close(closing); err != nil {
		return fmt.Errorf("cleaning up after %s on %s: %w", j.scenario.Name, j.run.EngineName, err)
	}
	return nil
}

// announce marks a job as ended, and gives its result as it stands.
func (b *Batch) announce(ctx context.Context, j *job) result.Run {
	ended := j.conclude()
	b.mu.Lock()
	defer b.mu.Unlock()
	j.ended = true
	if b.done++; ctx.Err() == nil && b.config.Ended != nil {
		b.config.Ended(ended, b.done, len(b.jobs))
	}
	return ended
}

// effort guesses how long a job takes, so that long ones start first.
func (j *job) effort() time.Duration {
	const perStep = 12 * time.Second
	var total time.Duration
	for i, step := range j.run.Plan.Steps {
		total += perStep + step.Patience + step.Hold + j.run.Rechecks[i]
	}
	return total
}

func (b *Batch) stillNeeded(ended *job) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.jobs, func(j *job) bool { return !j.ended && j.footprint.Overlaps(ended.footprint) })
}

func (b *Batch) awaitGone(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, goneLimit)
	defer cancel()
	var errs []error
	for _, j := range b.jobs {
		if !j.kept {
			errs = append(errs, j.run.AwaitGone(ctx))
		}
	}
	return errors.Join(errs...)
}
