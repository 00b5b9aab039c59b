package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
)

func resourceNotReady() rules.Rule {
	return rules.Rule{
		ID: "resource-not-ready", Severity: result.Error, Varies: unlessAwaited,
		Cause:   "A custom resource's conditions say that it is not ready.",
		Engines: "Helm 4 and Flux wait for it. Helm 3 does not, nor Argo CD unless it has a health check for that kind.",
		Fix:     "run the resource's controller before this chart, and read its log.",
		Find: awaiting(state.Readiness, func(e evidence.Evidence, object state.Object, f rules.Finding) rules.Finding {
			return f.Say("%s has the condition %s.", e.At(object.Ref), object.Reason)
		}),
	}
}
