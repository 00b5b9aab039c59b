package batch

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/timeline"
)

func holding(effort time.Duration, objects ...timeline.Ref) *reservation {
	return &reservation{Footprint: run.Footprint{Objects: objects}, effort: effort, admitted: make(chan struct{})}
}

// letIn admits all that may come in now, in the order in which they do.
func letIn(d *scheduler) (admitted []*reservation) {
	for {
		before := len(d.running)
		if d.next = (time.Time{}); d.admitBest(context.Background()) != nil || len(d.running) == before {
			return admitted
		}
		admitted = append(admitted, d.running[before])
	}
}

func TestThousandsOfWaitingRunsLookAtTheMachineNoMoreOftenThanOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		looks, told := 0, new(sink)
		d := &scheduler{limit: 10, progress: told, running: slices.Repeat([]*reservation{holding(1)}, alwaysRoomFor), busy: func() bool { looks++; return true }}
		began := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 10*poll+poll/2)
		defer cancel()
		var all errgroup.Group
		for range 2000 {
			all.Go(func() error { return d.admit(ctx, holding(1)) })
		}
		g.Expect(all.Wait()).To(MatchError(context.DeadlineExceeded))
		g.Expect(looks).To(BeNumerically("<=", time.Since(began)/poll))
		g.Expect(told.doing[queueName]).To(HaveExactElements(And(HavePrefix("2000 runs wait"), ContainSubstring("processors"))))
		g.Expect(told.open).To(BeEmpty())
	})
}

func TestAnotherRunDispatchesOnceTheDispatcherIsAdmitted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &scheduler{limit: 10, progress: new(sink), busy: func() bool { return false }}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		began := time.Now()
		var all errgroup.Group
		for effort := range time.Duration(3) {
			all.Go(func() error { return d.admit(ctx, holding(effort%2)) })
		}
		NewWithT(t).Expect(all.Wait()).To(Succeed())
		NewWithT(t).Expect(d.running).To(HaveLen(3))
		NewWithT(t).Expect(time.Since(began)).To(BeNumerically(">=", 2*stagger))
	})
}

func TestRunsThatShareAClusterObjectTakeTurns(t *testing.T) {
	g := NewWithT(t)
	first, second, plain := holding(3, "ClusterRole/r"), holding(2, "ClusterRole/r"), holding(1)
	d := &scheduler{limit: 10, busy: func() bool { return false }, waiting: []*reservation{plain, second, first}}
	g.Expect(letIn(d)).To(HaveExactElements(first, plain))
	g.Expect(d.release(first, true)).To(Succeed())
	g.Expect(letIn(d)).To(HaveExactElements(second))
}

func TestNoCRDChangesBesideAnEngineThatItWouldStall(t *testing.T) {
	g := NewWithT(t)
	crd, argo, helm := holding(1, "CustomResourceDefinition/c"), holding(3), holding(2)
	argo.StalledByCRDs = true
	d := &scheduler{limit: 10, busy: func() bool { return false }, waiting: []*reservation{argo, helm, crd}}
	g.Expect(letIn(d)).To(HaveExactElements(crd, helm))
	g.Expect(d.release(crd, true)).To(Succeed())
	g.Expect(letIn(d)).To(HaveExactElements(argo))
}

func TestABusyMachineGetsFewerRunsButSome(t *testing.T) {
	g := NewWithT(t)
	busy := true
	d := &scheduler{limit: 9, busy: func() bool { return busy }}
	for range 10 {
		d.waiting = append(d.waiting, holding(1))
	}
	g.Expect(letIn(d)).To(HaveLen(alwaysRoomFor))
	busy = false
	g.Expect(letIn(d)).To(HaveLen(9 - alwaysRoomFor))
}

func TestAWebhookForEveryoneGoesAloneAndLargeRequestsTakeTurns(t *testing.T) {
	g := NewWithT(t)
	alone, large, other := holding(3), holding(2), holding(1)
	alone.Footprint.Alone, large.Footprint.Share, other.Footprint.Share = true, 1.5, 0.1
	d := &scheduler{limit: 10, busy: func() bool { return false }, waiting: []*reservation{other, large, alone}}
	for _, next := range []*reservation{alone, large, other} {
		g.Expect(letIn(d)).To(HaveExactElements(next))
		g.Expect(d.release(next, true)).To(Succeed())
	}
}

func TestAQueuedRunSaysWhatItWaitsFor(t *testing.T) {
	named := func(name string, footprint run.Footprint) *reservation {
		return &reservation{name: name, Footprint: footprint}
	}
	role, crd := run.Footprint{Objects: []timeline.Ref{"ClusterRole/r"}}, run.Footprint{Objects: []timeline.Ref{"CustomResourceDefinition/c"}}
	for want, c := range map[string]struct{ waiting, running *reservation }{
		"first to end: both use ClusterRole/r":                    {named("next", role), named("first", role)},
		"first to end: first must run alone":                      {named("next", role), named("first", run.Footprint{Alone: true})},
		"first to end: next must run alone":                       {named("next", run.Footprint{Alone: true}), named("first", role)},
		"first to end: a change to a CRD would stall the engine":  {named("next", crd), &reservation{name: "first", StalledByCRDs: true}},
		"room: other runs' pods request the node's CPU or memory": {named("next", run.Footprint{Share: 0.6}), named("first", run.Footprint{Share: 0.6})},
		"its turn to start":                                       {named("next", role), named("first", crd)},
	} {
		d := &scheduler{limit: 2, waiting: []*reservation{c.waiting}, running: []*reservation{c.running}}
		NewWithT(t).Expect(d.describeQueue()).To(Equal("next waits for " + want))
	}
}

func TestWhichRunsMayGoSideBySide(t *testing.T) {
	crd, stalled := reservation{Footprint: run.Footprint{Objects: []timeline.Ref{"CustomResourceDefinition/c"}}}, reservation{StalledByCRDs: true}
	sharing := func(share float64) reservation { return reservation{Footprint: run.Footprint{Share: share}} }
	for _, c := range []struct {
		one, other reservation
		together   bool
	}{
		{crd, stalled, false}, {crd, reservation{}, true}, {stalled, stalled, true},
		{reservation{Footprint: run.Footprint{Alone: true}}, reservation{}, false},
		{sharing(0.5), sharing(0.5), true}, {sharing(0.5), sharing(0.6), false}, {sharing(1.5), sharing(0), true},
	} {
		for _, pair := range [][2]*reservation{{&c.one, &c.other}, {&c.other, &c.one}} {
			d := &scheduler{running: pair[:1], waiting: pair[1:]}
			NewWithT(t).Expect(d.best() != nil).To(Equal(c.together), "%+v beside %+v", pair[1], pair[0])
		}
	}
}

func TestAnEngineGetsNoMoreRunsThanItsQuota(t *testing.T) {
	g := NewWithT(t)
	runs := []*reservation{holding(4), holding(3), holding(2), holding(1)}
	for _, r := range runs[:3] {
		r.quotas = map[engine.Family]int{engine.Flux: 2}
	}
	d := &scheduler{limit: 10, waiting: slices.Clone(runs), busy: func() bool { return false }}
	g.Expect(letIn(d)).To(HaveExactElements(runs[0], runs[1], runs[3]))
	g.Expect(d.release(runs[0], true)).To(Succeed())
	g.Expect(letIn(d)).To(HaveExactElements(runs[2]))
}

func TestParallelRunsFitTheSmallerOfHostAndNode(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Options{}.parallel(10, 2)).To(Equal(16))
	g.Expect(Options{}.parallel(1, 8)).To(Equal(8))
	g.Expect(Options{}.parallel(10, 0)).To(Equal(32))
	g.Expect(Options{Parallel: 20}.parallel(10, 1)).To(Equal(20))
}
