package batch

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/lease"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
)

const (
	// stagger spreads the starts of runs, which are their most expensive moment.
	stagger = 400 * time.Millisecond
	// alwaysRoomFor keeps runs going on a machine that something else keeps busy.
	alwaysRoomFor = 7
	poll          = 50 * time.Millisecond
	// admitLock keeps its name, so that processes of different releases can share a cluster.
	admitLock = "door"
)

// scheduler admits runs: up to a number at a time while the machine has room, the longest first, and never two that would disturb each other.
type scheduler struct {
	limit int
	busy  func() bool
	// progress is told why runs wait.
	progress progress.Sink
	// leases holds the reservations of every process on the cluster. It is nil on the user's.
	leases *lease.Directory[reservation]

	// dispatcher is held by the one waiting run that polls for all, since there may be thousands.
	dispatcher chan struct{}

	mu      sync.Mutex
	waiting []*reservation
	running []*reservation
	// moved are those that run on spare clusters.
	moved []*reservation
	// others are those of other processes, as they stood at looked.
	others       []*reservation
	next, looked time.Time
	// wasBusy is what busy last said, if it was asked.
	wasBusy bool
	// told is what progress shows of the queue, and warned marks that a wait for another process has been announced.
	told   string
	warned bool
}

// reservation is what a run holds while it runs. Its exported fields go in its lease.
type reservation struct {
	ID        string
	Footprint run.Footprint
	// StalledByCRDs is the engine's trait.
	StalledByCRDs bool
	Inventory     run.Inventory `json:"Remains"`

	// name is the run's, as progress shows it. It is empty for a run of another process.
	name     string
	effort   time.Duration
	quotas   map[engine.Family]int
	lease    *lease.Lease[reservation]
	admitted chan struct{}
	queued   time.Time
	// inCluster is the engine's trait.
	inCluster bool
	// spare is set if the run was admitted to another cluster, which waits for released.
	spare    *Batch
	released chan struct{}
}

func (r *reservation) clashes(other *reservation) bool {
	return r.Footprint.Alone || other.Footprint.Alone || r.Footprint.Overlaps(other.Footprint) ||
		r.StalledByCRDs && other.Footprint.HasCRDs() || other.StalledByCRDs && r.Footprint.HasCRDs()
}

// fitsBeside keeps one run's pods from being left pending by the requests of others.
func (r *reservation) fitsBeside(present []*reservation) bool {
	var taken float64
	for _, other := range present {
		taken += other.Footprint.Share
	}
	return r.Footprint.Share == 0 || taken == 0 || taken+r.Footprint.Share <= 1
}

func (r *reservation) withinQuotas(present []*reservation) bool {
	for family, free := range r.quotas {
		for _, other := range present {
			if other.quotas[family] > 0 {
				free--
			}
		}
		if free <= 0 {
			return false
		}
	}
	return true
}

// note keeps what the run may leave where another process can find it.
func (r *reservation) note(inventory run.Inventory) error {
	if r.lease == nil {
		return nil
	}
	return r.lease.Write(reservation{ID: r.ID, Footprint: r.Footprint, StalledByCRDs: r.StalledByCRDs, Inventory: inventory})
}

// admit blocks until the reservation is admitted, or ctx ends. Either way the caller must release it.
func (s *scheduler) admit(ctx context.Context, r *reservation) error {
	r.admitted, r.queued = make(chan struct{}), time.Now()
	s.mu.Lock()
	if s.dispatcher == nil {
		s.dispatcher = make(chan struct{}, 1)
	}
	s.waiting = append(s.waiting, r)
	s.mu.Unlock()
	defer s.leaveQueue(r)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-r.admitted:
		return nil
	case s.dispatcher <- struct{}{}:
		defer func() { <-s.dispatcher }()
	}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-r.admitted:
			return nil
		case <-time.After(poll):
		}
		if err := s.admitBest(ctx); err != nil {
			return err
		}
		s.tellQueue()
	}
}

func (s *scheduler) admitBest(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.running)+len(s.moved) >= s.limit || time.Now().Before(s.next) {
		return nil
	}
	if time.Since(s.looked) > stagger {
		s.look()
	}
	if s.wasBusy = len(s.running)+len(s.others) >= alwaysRoomFor && s.busy(); s.wasBusy {
		return nil
	}
	r := s.best()
	if r == nil {
		return nil
	}
	if s.leases != nil {
		unlock, err := s.leases.Dir.Lock(ctx, admitLock)
		if err != nil {
			return err
		}
		defer unlock()
		if s.look(); s.best() != r {
			return nil
		}
		if r.lease, err = s.leases.Acquire(ctx, r.ID, *r); err != nil {
			return err
		}
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(other *reservation) bool { return other == r })
	s.running, s.next = append(s.running, r), time.Now().Add(stagger)
	close(r.admitted)
	return nil
}

func (s *scheduler) look() {
	if s.looked = time.Now(); s.leases == nil {
		return
	}
	s.others = nil
	for id, other := range s.leases.Held() {
		if !slices.ContainsFunc(s.running, func(own *reservation) bool { return own.ID == id }) {
			s.others = append(s.others, &other)
		}
	}
}

func (s *scheduler) best() (best *reservation) {
	present := slices.Concat(s.running, s.others)
	for _, r := range s.waiting {
		if (best == nil || r.before(best)) && r.fitsBeside(slices.Concat(present, s.moved)) && r.withinQuotas(present) && !slices.ContainsFunc(present, r.clashes) {
			best = r
		}
	}
	return best
}

// before starts the runs that must take turns first, so that the others fill the time beside them.
func (r *reservation) before(other *reservation) bool {
	if r.Footprint.HasCRDs() != other.Footprint.HasCRDs() {
		return r.Footprint.HasCRDs()
	}
	// A spare cluster would first have to install such an engine.
	if r.effort == other.effort && r.Footprint.HasCRDs() {
		return r.inCluster && !other.inCluster
	}
	return r.effort > other.effort
}

// release ends a reservation. A run that could not clean up keeps its lease, so that a later process tries again.
func (s *scheduler) release(r *reservation, clean bool) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.spare != nil:
		s.moved = slices.DeleteFunc(s.moved, func(other *reservation) bool { return other == r })
		close(r.released)
	case r.lease == nil:
	case clean:
		err = r.lease.Close()
	default:
		r.lease.Abandon()
	}
	s.running = slices.DeleteFunc(s.running, func(other *reservation) bool { return other == r })
	return err
}
