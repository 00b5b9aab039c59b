package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// awaiting builds a rule's Find, for objects whose status is still waiting for something.
// Such an object explains a hang only if a pod needs it, or if the engine is still waiting though every pod is ready.
func awaiting(what state.Awaited, explain func(facts.Step, state.Object, rules.Finding) rules.Finding) func(facts.Step) []rules.Finding {
	return func(e facts.Step) []rules.Finding {
		if e.Action == result.Uninstall {
			return nil
		}
		var found []rules.Finding
		for _, object := range e.Live {
			if object.Awaits != what || object.Terminating || e.StandIn && object.Custom {
				continue
			}
			f := explain(e, object, rules.About(object.Ref).Citing(e.EventsOf(object.Ref, timeline.Created, timeline.Warned)))
			waitedFor := e.Action.ByEngine() && e.Claim != result.Succeeded && e.Claim != result.Failed && len(e.UnreadyPods()) == 0
			if waitedFor || e.IsNeeded(object.Ref) {
				found = append(found, f.Blocking())
			} else {
				found = append(found, f.As(result.Warning))
			}
		}
		return found
	}
}

const unlessAwaited = "a warning if the step was not waiting for the object"
