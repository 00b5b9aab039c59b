package lifecycle

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Gate is the hook that seatrial adds to a chart, at which an interrupt kills the engine.
const (
	GateName              = "seatrial-interrupt"
	Gate     timeline.Ref = "Job/" + GateName
)

// InterruptedIn is the phase at whose end an interrupt kills the engine: the first in which it has written something.
// That is Pre if the action runs a hook there, and Post otherwise.
func (order Order) InterruptedIn(m manifest.Manifest, action result.Action) Phase {
	if slices.ContainsFunc(m, func(o manifest.Object) bool { return order.Runs(o, action, Pre) }) {
		return Pre
	}
	return Post
}
