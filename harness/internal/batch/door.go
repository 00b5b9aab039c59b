package batch

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/run"
)

const (
	// stagger spreads the starts of runs, which are their most expensive moment.
	stagger = 400 * time.Millisecond
	// alwaysRoomFor keeps runs going on a machine that something else keeps busy.
	alwaysRoomFor = 7
)

// door lets runs in: up to a number at a time while the machine has room, the longest first, and never two that would disturb each other.
type door struct {
	limit int
	busy  func() bool

	mu      sync.Mutex
	waiting []*ticket
	inside  []*ticket
	next    time.Time
}

type ticket struct {
	footprint run.Footprint
	effort    time.Duration
	// stalledByCRDs is the engine's trait.
	stalledByCRDs bool
}

func (t *ticket) clashes(other *ticket) bool {
	return t.footprint.Alone || other.footprint.Alone || t.footprint.Overlaps(other.footprint) ||
		t.stalledByCRDs && other.footprint.HasCRDs() || other.stalledByCRDs && t.footprint.HasCRDs()
}

func newDoor(limit int) *door { return &door{limit: limit, busy: new(loadMeter).isBusy} }

// enter blocks until the ticket is in, or ctx ends.
func (d *door) enter(ctx context.Context, t *ticket) error {
	d.mu.Lock()
	d.waiting = append(d.waiting, t)
	d.mu.Unlock()
	for {
		select {
		case <-ctx.Done():
			d.leave(t)
			return context.Cause(ctx)
		case <-time.After(100 * time.Millisecond):
		}
		if d.admit(t) {
			return nil
		}
	}
}

func (d *door) admit(t *ticket) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.inside) >= d.limit || time.Now().Before(d.next) || d.best() != t {
		return false
	}
	if len(d.inside) >= alwaysRoomFor && d.busy() {
		return false
	}
	d.waiting = slices.DeleteFunc(d.waiting, func(other *ticket) bool { return other == t })
	d.inside, d.next = append(d.inside, t), time.Now().Add(stagger)
	return true
}

func (d *door) best() (best *ticket) {
	for _, t := range d.waiting {
		if !slices.ContainsFunc(d.inside, t.clashes) && d.hasRoomFor(t) && (best == nil || t.before(best)) {
			best = t
		}
	}
	return best
}

// hasRoomFor keeps one run's pods from being left pending by another's requests.
func (d *door) hasRoomFor(t *ticket) bool {
	var taken float64
	for _, other := range d.inside {
		taken += other.footprint.Share
	}
	return t.footprint.Share == 0 || taken == 0 || taken+t.footprint.Share <= 1
}

// before starts the runs that must take turns first, so that the others fill the time beside them.
func (t *ticket) before(other *ticket) bool {
	if t.footprint.HasCRDs() != other.footprint.HasCRDs() {
		return t.footprint.HasCRDs()
	}
	return t.effort > other.effort
}

func (d *door) leave(t *ticket) {
	d.mu.Lock()
	defer d.mu.Unlock()
	is := func(other *ticket) bool { return other == t }
	d.waiting, d.inside = slices.DeleteFunc(d.waiting, is), slices.DeleteFunc(d.inside, is)
}
