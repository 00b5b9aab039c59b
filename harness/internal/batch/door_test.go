package batch

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/run"
	"github.com/seatrial/seatrial/harness/timeline"
)

func holding(effort time.Duration, objects ...timeline.Ref) *ticket {
	return &ticket{Footprint: run.Footprint{Objects: objects}, effort: effort}
}

// letIn admits all that may come in now, in the order in which they do.
func letIn(d *door) (admitted []*ticket) {
	for d.next = (time.Time{}); d.best() != nil; d.next = (time.Time{}) {
		best := d.best()
		if in, _ := d.admit(context.Background(), best); !in {
			break
		}
		admitted = append(admitted, best)
	}
	return admitted
}

func TestRunsThatShareAClusterObjectTakeTurns(t *testing.T) {
	g := NewWithT(t)
	first, second, plain := holding(3, "ClusterRole/r"), holding(2, "ClusterRole/r"), holding(1)
	d := &door{limit: 10, busy: func() bool { return false }, waiting: []*ticket{plain, second, first}}
	g.Expect(letIn(d)).To(HaveExactElements(first, plain))
	g.Expect(d.leave(first, true)).To(Succeed())
	g.Expect(letIn(d)).To(HaveExactElements(second))
}

func TestNoCRDChangesBesideAnEngineThatItWouldStall(t *testing.T) {
	g := NewWithT(t)
	crd, argo, helm := holding(1, "CustomResourceDefinition/c"), holding(3), holding(2)
	argo.StalledByCRDs = true
	d := &door{limit: 10, busy: func() bool { return false }, waiting: []*ticket{argo, helm, crd}}
	g.Expect(letIn(d)).To(HaveExactElements(crd, helm))
	g.Expect(d.leave(crd, true)).To(Succeed())
	g.Expect(letIn(d)).To(HaveExactElements(argo))
}

func TestABusyMachineGetsFewerRunsButSome(t *testing.T) {
	g := NewWithT(t)
	busy := true
	d := &door{limit: 9, busy: func() bool { return busy }}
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
	d := &door{limit: 10, busy: func() bool { return false }, waiting: []*ticket{other, large, alone}}
	for _, next := range []*ticket{alone, large, other} {
		g.Expect(letIn(d)).To(HaveExactElements(next))
		g.Expect(d.leave(next, true)).To(Succeed())
	}
}
