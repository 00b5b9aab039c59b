package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

const (
	// mostClusters gives one to each of the default engines.
	mostClusters = 4
	// worthWaiting is how long runs must have taken turns before a cluster is started for them. Many end sooner than one starts.
	worthWaiting = 3 * time.Second
)

// clusterLimit is 1 by default on the kept cluster, which may hold images and operators that the user has put there.
func (b *Batch) clusterLimit(ctx context.Context) int {
	switch {
	case b.Spare == nil, b.cluster.Existing, cmp.Or(b.Options.Keep, KeepNever) != KeepNever:
		return 1
	case b.Options.Clusters > 0:
		return b.Options.Clusters
	case b.PrePull && b.Env.IsTemporary():
		return min(mostClusters, b.Env.RoomForClusters(ctx, b.cluster))
	}
	return 1
}

// useSpares starts further clusters, one after another, for runs that must take turns. Each makes one run at a time.
// Every run stays in the queue until a cluster is free for it, so none is later for this. queued ends once no run waits.
func (b *Batch) useSpares(queued context.Context, queue *scheduler, images []string) error {
	if !queue.awaitClash(queued) {
		return nil
	}
	var all sync.WaitGroup
	errs := make([]error, max(1, b.clusterLimit(queued)))
	for i := 1; i < len(errs) && queue.awaitClash(queued); i++ {
		b.Progress.Say(fmt.Sprintf("runs must take turns on one cluster, so cluster %d starts for them", i+1))
		spare := &Batch{Env: b.Spare(b.cluster), Progress: b.Progress, Options: b.Options, PrePull: b.PrePull, Credentials: b.Credentials}
		if err := spare.standBy(queued, images); err != nil {
			if queued.Err() == nil {
				b.Progress.Say(fmt.Sprintf("cluster %d is not used: %v", i+1, err))
			}
			errs[i] = spare.Env.Close(context.WithoutCancel(queued))
			break
		}
		moved := queue.move(spare)
		all.Go(func() {
			for ; moved != nil; moved = queue.move(spare) {
				<-moved.released
			}
			errs[i] = spare.Env.Close(context.WithoutCancel(queued))
		})
	}
	all.Wait()
	return errors.Join(errs...)
}

// standBy starts a spare's cluster, and gives it the images that the first one has.
func (b *Batch) standBy(ctx context.Context, images []string) (err error) {
	if b.cluster, err = b.Env.Cluster(ctx, false); err != nil {
		return err
	}
	if err := b.Env.Provide(ctx, b.cluster, images); err != nil {
		return err
	}
	if b.PrePull {
		missing, err := b.Env.Pull(ctx, b.cluster, images, b.Credentials)
		for image, refusal := range missing {
			err = errors.Join(err, fmt.Errorf("%s: %w", image, refusal))
		}
		if err != nil {
			return err
		}
	}
	b.held, err = b.Env.Held(ctx, b.cluster)
	return err
}

// awaitClash returns once a run has waited for another's turn for long enough. It is false if ctx ends first.
func (s *scheduler) awaitClash(ctx context.Context) bool {
	for {
		s.mu.Lock()
		r := s.movable()
		s.mu.Unlock()
		if r != nil && time.Since(r.queued) >= worthWaiting {
			return ctx.Err() == nil
		}
		if kube.Sleep(ctx, stagger) != nil {
			return false
		}
	}
}

// move admits a run to a spare's cluster. It is nil if no run needs one.
func (s *scheduler) move(spare *Batch) *reservation {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.movable()
	if r != nil {
		r.spare, r.released = spare, make(chan struct{})
		s.waiting, s.moved = slices.DeleteFunc(s.waiting, func(other *reservation) bool { return other == r }), append(s.moved, r)
		close(r.admitted)
	}
	return r
}

// movable prefers a run whose engine needs no installing. All clusters share the machine, and so its limits. It needs s.mu.
func (s *scheduler) movable() (best *reservation) {
	present := slices.Concat(s.running, s.others)
	for _, r := range s.waiting {
		fits := len(s.running)+len(s.moved) < s.limit && r.fitsBeside(slices.Concat(present, s.moved))
		if fits && slices.ContainsFunc(present, r.clashes) && (best == nil || best.inCluster && !r.inCluster) {
			best = r
		}
	}
	return best
}
