package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

func resourceNotReady() rules.Rule {
	return rules.Rule{
		ID: "resource-not-ready", Severity: result.Error, Varies: unlessAwaited,
		Cause:   "A custom resource's conditions say that it is not ready.",
		Engines: "Helm 4 and Flux wait for it. Helm 3 does not. Argo CD waits only if it has a health check for that kind.",
		Fix:     "install the resource's controller before this chart. If it is running already, read its log.",
		Find: awaiting(state.Readiness, func(e facts.Step, object state.Object, f rules.Finding) rules.Finding {
			return f.Say("%s is not ready: it has the condition %s.", e.At(object.Ref), object.Reason)
		}),
	}
}
