package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
)

func resourceNotReady() Rule {
	return Rule{
		ID: "resource-not-ready", Severity: result.Error, Varies: unlessAwaited,
		Cause:   "A custom resource's conditions say that it is not ready.",
		Engines: "Helm 4 and Flux wait for it. Helm 3 does not, nor Argo CD unless it has a health check for that kind.",
		Fix:     "run the resource's controller before this chart, and read its log.",
		find: awaiting(state.Readiness, func(e Evidence, object state.Object, f finding) finding {
			return f.say("%s has the condition %s.", e.at(object.Ref), object.Reason)
		}),
	}
}
