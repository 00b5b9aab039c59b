package waits

import (
	"k8s.io/apimachinery/pkg/labels"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var serviceSelectsNothing = rules.Rule{
	ID: "service-selects-nothing", Severity: result.Error, OfPrograms: true,
	Symptoms: slices.Concat(rules.UnreadyContainer, rules.WaitingInit),
	Varies:   "a warning if no container is seen to wait for the Service",
	Cause:    "A Service's selector matches no pod and no pod template, so the Service has no endpoints.",
	Engines:  "All. None checks a Service's endpoints: each notices only if a pod waits for the Service.",
	Fix:      "give the Service a selector that its pods' labels match.",
	Find: func(e facts.Step, report rules.Report) {
		each(holdUps, explainSelector)(e, report)
		danglingAmong(e, idleServices(e), "%s has no endpoints.", report)
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		danglingAmong(p.Step, plannedServices(p), "%s would have no endpoints.", report)
	},
}

func explainSelector(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	if w.Fault.Kind != facts.SelectsNothing {
		return f, false
	}
	f, _ = saySelector(e, aboutFault(e, f, w.Fault), w.Fault.Service, w.Pod.Subject())
	return f, true
}

func danglingAmong(e facts.Step, services []*facts.Service, opening string, report rules.Report) {
	for _, service := range services {
		if !service.SelectsNothing() {
			continue
		}
		f := rules.About(service.Ref).As(result.Warning).Say(opening, facts.At(service.Rendered))
		// With no pod near, it may be meant for another release's.
		if f, near := saySelector(e, f, service, ""); near {
			report(f)
		}
	}
}

// saySelector reports whether any pods but the client's come near the selector.
func saySelector(e facts.Step, f rules.Finding, service *facts.Service, client timeline.Ref) (rules.Finding, bool) {
	f = pointFirst(f, service.Ref, "spec.selector").Say("The Service's selector, %s, matches no pod.", labels.Set(service.Selector))
	nearest, given, near := service.Nearest(client)
	if !near {
		return f, false
	}
	// A workload's own selector cannot change, so the fix is the Service's.
	return f.Say("The nearest pods are those of %s, with the labels %s.", e.At(nearest), given).
		WithFix("if %s is meant for %s, change the Service's selector to labels that those pods have.", service.Ref, nearest), true
}
