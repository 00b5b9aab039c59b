package batch

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/run"
	"github.com/seatrial/seatrial/harness/timeline"
)

func holding(effort time.Duration, objects ...timeline.Ref) *ticket {
	return &ticket{footprint: run.Footprint{Objects: objects}, effort: effort}
}

// letIn admits all that may come in now, in the order in which they do.
func letIn(d *door) (admitted []*ticket) {
	for d.next = (time.Time{}); d.best() != nil; d.next = (time.Time{}) {
		best := d.best()
		if !d.admit(best) {
			break
		}
		admitted = append(admitted, best)
	}
	return admitted
}

func TestRunsThatShareAClusterObjectTakeTurns(t *testing.T) {
	g := NewWithT(t)
	crd := holding(9, "CustomResourceDefinition/c")
	first, second, plain := holding(3, "ClusterRole/r"), holding(2, "ClusterRole/r"), holding(1)
	d := &door{limit: 10, busy: func() bool { return false }, waiting: []*ticket{crd, plain, second, first}}
	g.Expect(letIn(d)).To(HaveExactElements(first, plain))
	d.leave(first)
	g.Expect(letIn(d)).To(HaveExactElements(second))
	d.leave(second)
	g.Expect(letIn(d)).To(BeEmpty(), "a run with a CRD goes alone")
	d.leave(plain)
	g.Expect(letIn(d)).To(HaveExactElements(crd))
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
