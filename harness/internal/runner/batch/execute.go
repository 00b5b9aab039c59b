package batch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	// closeLimit bounds the clean-up of one run, and goneLimit the wait for namespaces to go.
	closeLimit = 25 * time.Second
	goneLimit  = 90 * time.Second
)

// schedule carries out the jobs, and returns what went wrong in cleaning up.
func (b *Batch) schedule(ctx context.Context, jobs []*job) error {
	limit := b.Options.parallel(runtime.GOMAXPROCS(0), b.cluster.Processors)
	queue := &scheduler{limit: limit, busy: new(loadMeter).isBusy, leases: b.leases, progress: b.Progress}
	errs := make([]error, len(jobs)+1)
	b.total += len(jobs)
	for _, j := range b.jobs {
		j.ended = j.ended || j.failure != nil // one that was ruled out needs no object's name
	}
	var all, waiting sync.WaitGroup
	queued, noneWaits := context.WithCancel(ctx)
	images := b.images()
	all.Go(func() { errs[len(jobs)] = b.useSpares(queued, queue, images) })
	waiting.Add(len(jobs))
	for i, j := range jobs {
		all.Go(func() { errs[i] = b.takeTurn(ctx, j, queue, sync.OnceFunc(waiting.Done)) })
	}
	waiting.Wait()
	noneWaits()
	all.Wait()
	return errors.Join(errs...)
}

// takeTurn queues a job, and carries it out. It calls leftQueue when the job no longer waits.
func (b *Batch) takeTurn(ctx context.Context, j *job, queue *scheduler, leftQueue func()) (err error) {
	defer leftQueue()
	if j.failure = b.startEngines(ctx, j.run); j.failure != nil {
		b.announce(ctx, j)
		return nil
	}
	j.selectExpectations()
	reserved := &reservation{
		ID: j.run.ID(), Footprint: j.run.Footprint, StalledByCRDs: j.run.StalledByCRDs(),
		name: j.name(), effort: j.effort(), quotas: j.run.Quotas(), inCluster: j.run.Engine.Traits().InCluster,
	}
	j.run.Note, j.failure = reserved.note, queue.admit(ctx, reserved)
	if leftQueue(); j.failure == nil && reserved.spare != nil {
		j.onSpare, j.run.Cluster = true, reserved.spare.cluster.ClusterInfo
		j.failure = reserved.spare.startEngines(ctx, j.run)
	}
	if j.failure == nil {
		err = b.carryOut(ctx, j)
	} else if ctx.Err() == nil {
		b.announce(ctx, j)
	}
	return errors.Join(err, queue.release(reserved, err == nil))
}

// startEngines starts what a run needs in the cluster, unless another run has.
func (b *Batch) startEngines(ctx context.Context, r *run.Run) (err error) {
	if r.Helm, err = b.Env.Engine(ctx, b.cluster, registry.ForPrerequisites()); err != nil {
		return err
	}
	for _, ref := range r.Images() {
		// On the user's cluster, a run is skipped if it needs an image that seatrial loads only into its own.
		if b.cluster.Existing && images.IsOwn(ref) {
			if err := b.Env.RequireOwn(ctx, b.cluster, ref); err != nil {
				return err
			}
		}
	}
	pulledAgain := func(o manifest.Object) bool {
		return b.held != nil && slices.ContainsFunc(facts.AlwaysPulled(o), b.held)
	}
	if r.Script.StandIn || slices.ContainsFunc(r.Pods(), pulledAgain) {
		if r.Admission, err = b.Env.Admission(ctx, b.cluster); err != nil {
			return err
		}
	}
	if b.cluster.Nodes != nil {
		r.Nodes = b.cluster.Nodes
	}
	r.Others = map[string]engine.Engine{}
	for _, id := range r.Script.Engines(r.EngineID)[1:] {
		if r.Others[id.String()], err = b.Env.Engine(ctx, b.cluster, id); err != nil {
			return err
		}
	}
	r.Engine, err = b.Env.Engine(ctx, b.cluster, r.EngineID)
	return err
}

// carryOut returns only an error of clean-up: that of the run is the job's.
func (b *Batch) carryOut(ctx context.Context, j *job) error {
	name := j.name()
	j.run.Tell = func(doing string) { b.Progress.Doing(name, doing) }
	j.run.Warn = func(text string) { b.Progress.Say(name + ": " + text) }
	if b.Snapshots != nil {
		j.run.Snapshot = func(ctx context.Context, step int) error { return b.Snapshots.Take(ctx, j.run, step) }
	}
	j.failure = j.run.Execute(kube.WithAuthor(ctx, j.run.Author()))
	b.Progress.Done(name)
	if ctx.Err() != nil && (b.Env.IsTemporary() || j.onSpare) {
		return nil // the cluster is about to go
	}
	ended := b.announce(ctx, j)
	var saveErr error
	if !ended.Passed() && ctx.Err() == nil {
		j.artifacts, saveErr = b.save(ctx, j)
	}
	return errors.Join(saveErr, b.cleanUp(ctx, j, ended))
}

func (b *Batch) cleanUp(ctx context.Context, j *job, ended result.Run) error {
	j.kept = b.Options.Keep == KeepAlways || b.Options.Keep == KeepFailed && !ended.Passed() && ctx.Err() == nil
	// What another run needs the name of cannot be left in place.
	if j.kept = j.kept && ended.Skipped == "" && !b.stillNeeded(j); j.kept {
		b.Env.Keep()
		return nil
	}
	// An API server that has just gone down is mostly back within the limit.
	if err := kube.Retry(context.WithoutCancel(ctx), closeLimit, j.run.Close); err != nil {
		j.unclean = true
		return fmt.Errorf("cleaning up after %s on %s: %w", j.Script.Name, j.run.EngineID, err)
	}
	if j.run.Footprint.Lingers() {
		waiting, cancel := context.WithTimeout(ctx, goneLimit)
		defer cancel()
		_ = j.run.AwaitGone(waiting) // the last wait for all namespaces tells what holds one
	}
	return nil
}

// announce marks a job as ended, and gives its result as it stands.
func (b *Batch) announce(ctx context.Context, j *job) result.Run {
	ended := j.conclude(b.Flags)
	b.mu.Lock()
	defer b.mu.Unlock()
	j.ended = true
	if b.done++; ctx.Err() == nil {
		b.Progress.RunEnded(ended, b.done, b.total)
	}
	return ended
}

// name is how progress shows the job.
func (j *job) name() string {
	name := j.Script.Name + " on " + j.run.EngineID.String()
	if j.repeat > 0 {
		name += fmt.Sprintf(" #%d", j.repeat)
	}
	return name
}

// effort guesses how long a job takes, so that long ones start first.
func (j *job) effort() time.Duration {
	const perStep = 12 * time.Second
	var total time.Duration
	for i, step := range j.run.Script.Steps {
		total += perStep + step.Patience + step.Hold + j.run.Rechecks[i]
	}
	return total
}

func (b *Batch) stillNeeded(ended *job) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.jobs, func(j *job) bool {
		return !j.ended && (ended.run.Footprint.Alone || j.run.Footprint.Overlaps(ended.run.Footprint))
	})
}

// AwaitGone waits, after Run, until the runs' namespaces have gone from a cluster that stays. It does not wait for those that go unattended.
func (b *Batch) AwaitGone(ctx context.Context) error {
	if b.cluster == nil || b.Env.IsTemporary() || ctx.Err() != nil {
		return nil
	}
	awaited := slices.DeleteFunc(slices.Clone(b.jobs), func(j *job) bool { return j.kept || j.unclean || j.onSpare || j.run.GoesUnattended() })
	if len(awaited) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, goneLimit)
	defer cancel()
	return b.Progress.Reporter().Do("remove the runs' namespaces", func() (err error) {
		for _, j := range awaited {
			err = errors.Join(err, j.run.AwaitGone(ctx))
		}
		return err
	})
}

// save keeps what would explain a failed run, and returns where.
func (b *Batch) save(ctx context.Context, j *job) (string, error) {
	parent := b.Options.Artifacts
	if parent == "" {
		failures, err := cache.User("failures")
		if err != nil {
			return "", err
		}
		parent = string(failures)
	}
	ctx, cancel := context.WithTimeout(ctx, closeLimit)
	defer cancel()
	return j.run.Save(ctx, parent)
}
