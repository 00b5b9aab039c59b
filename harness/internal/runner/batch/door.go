package batch

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/lease"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
)

const (
	// stagger spreads the starts of runs, which are their most expensive moment.
	stagger = 400 * time.Millisecond
	// alwaysRoomFor keeps runs going on a machine that something else keeps busy.
	alwaysRoomFor = 7
	poll          = 50 * time.Millisecond
)

// door lets runs in: up to a number at a time while the machine has room, the longest first, and never two that would disturb each other.
type door struct {
	limit int
	busy  func() bool
	// ledger holds the tickets of every process on the cluster. It is nil on the user's.
	ledger *lease.Ledger[ticket]

	// keeper is held by the one waiting run that minds the door for all, since there may be thousands.
	keeper chan struct{}

	mu      sync.Mutex
	waiting []*ticket
	inside  []*ticket
	// others are those of other processes, as they stood at looked.
	others       []*ticket
	next, looked time.Time
}

// ticket is a run's place. Its exported fields go in the ledger.
type ticket struct {
	ID        string
	Footprint run.Footprint
	// StalledByCRDs is the engine's trait.
	StalledByCRDs bool
	Remains       run.Remains

	effort   time.Duration
	hold     *lease.Hold[ticket]
	admitted chan struct{}
}

func (t *ticket) clashes(other *ticket) bool {
	return t.Footprint.Alone || other.Footprint.Alone || t.Footprint.Overlaps(other.Footprint) ||
		t.StalledByCRDs && other.Footprint.HasCRDs() || other.StalledByCRDs && t.Footprint.HasCRDs()
}

// note keeps what the run may leave where another process can find it.
func (t *ticket) note(remains run.Remains) error {
	if t.hold == nil {
		return nil
	}
	return t.hold.Write(ticket{ID: t.ID, Footprint: t.Footprint, StalledByCRDs: t.StalledByCRDs, Remains: remains})
}

// enter blocks until the ticket is in, or ctx ends. Either way the caller must leave.
func (d *door) enter(ctx context.Context, t *ticket) error {
	t.admitted = make(chan struct{})
	d.mu.Lock()
	if d.keeper == nil {
		d.keeper = make(chan struct{}, 1)
	}
	d.waiting = append(d.waiting, t)
	d.mu.Unlock()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-t.admitted:
		return nil
	case d.keeper <- struct{}{}:
		defer func() { <-d.keeper }()
	}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-t.admitted:
			return nil
		case <-time.After(poll):
		}
		if err := d.admitBest(ctx); err != nil {
			return err
		}
	}
}

func (d *door) admitBest(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.inside) >= d.limit || time.Now().Before(d.next) {
		return nil
	}
	if time.Since(d.looked) > stagger {
		d.look()
	}
	if len(d.inside)+len(d.others) >= alwaysRoomFor && d.busy() {
		return nil
	}
	t := d.best()
	if t == nil {
		return nil
	}
	if d.ledger != nil {
		unlock, err := d.ledger.Dir.Lock(ctx, "door")
		if err != nil {
			return err
		}
		defer unlock()
		if d.look(); d.best() != t {
			return nil
		}
		if t.hold, err = d.ledger.Open(ctx, t.ID, *t); err != nil {
			return err
		}
	}
	d.waiting = slices.DeleteFunc(d.waiting, func(other *ticket) bool { return other == t })
	d.inside, d.next = append(d.inside, t), time.Now().Add(stagger)
	close(t.admitted)
	return nil
}

func (d *door) look() {
	if d.looked = time.Now(); d.ledger == nil {
		return
	}
	d.others = nil
	for id, other := range d.ledger.Held() {
		if !slices.ContainsFunc(d.inside, func(own *ticket) bool { return own.ID == id }) {
			d.others = append(d.others, &other)
		}
	}
}

func (d *door) best() (best *ticket) {
	present := slices.Concat(d.inside, d.others)
	var taken float64
	for _, t := range present {
		taken += t.Footprint.Share
	}
	for _, t := range d.waiting {
		// One run's pods must not be left pending by another's requests.
		hasRoom := t.Footprint.Share == 0 || taken == 0 || taken+t.Footprint.Share <= 1
		if (best == nil || t.before(best)) && hasRoom && !slices.ContainsFunc(present, t.clashes) {
			best = t
		}
	}
	return best
}

// before starts the runs that must take turns first, so that the others fill the time beside them.
func (t *ticket) before(other *ticket) bool {
	if t.Footprint.HasCRDs() != other.Footprint.HasCRDs() {
		return t.Footprint.HasCRDs()
	}
	return t.effort > other.effort
}

// leave leaves a run that could not clean up in the ledger, for a later one to try again.
func (d *door) leave(t *ticket, clean bool) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case t.hold == nil:
	case clean:
		err = t.hold.Close()
	default:
		t.hold.Abandon()
	}
	is := func(other *ticket) bool { return other == t }
	d.waiting, d.inside = slices.DeleteFunc(d.waiting, is), slices.DeleteFunc(d.inside, is)
	return err
}
