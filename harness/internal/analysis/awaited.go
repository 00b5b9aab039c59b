package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// awaiting makes a rule's search for objects whose status is still waiting for something.
// Such an object is the blocker only while the engine has not succeeded and no pod of the release explains that.
func awaiting(what state.Awaited, explain func(Evidence, state.Object, finding) finding) func(Evidence) []finding {
	return func(e Evidence) []finding {
		if e.Action == result.Uninstall {
			return nil
		}
		var found []finding
		for _, object := range e.Live {
			if object.Awaits != what || object.Terminating || e.StandIn && object.Custom {
				continue
			}
			f := explain(e, object, about(object.Ref).citing(e.eventsOf(object.Ref, timeline.Created, timeline.Warned)))
			waitedFor := e.Action.ByEngine() && e.Claim != result.Succeeded && e.Claim != result.Failed && len(e.unreadyPods()) == 0
			if waitedFor || e.isNeeded(object.Ref) {
				found = append(found, f.blocking())
			} else {
				found = append(found, f.as(result.Warning))
			}
		}
		return found
	}
}

// isNeeded holds if a pod is waiting for the object.
func (e Evidence) isNeeded(ref timeline.Ref) bool {
	return slices.ContainsFunc(e.unreadyPods(), func(pod state.Object) bool { return slices.Contains(pod.Pod.Needs, ref) })
}

const unlessAwaited = "a warning where it is not what the step waited for"
