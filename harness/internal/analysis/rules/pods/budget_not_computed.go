package pods

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

var budgetNotComputed = rules.Rule{
	ID: "budget-not-computed", Severity: result.Error,
	Varies: "a warning unless Argo CD fails on it",
	Cause: "A PodDisruptionBudget with maxUnavailable or a percentage selects pods that have no number of replicas, such as those of a Job or a DaemonSet. " +
		"Kubernetes cannot compute the budget, and allows no eviction.",
	Engines: "Argo CD reports the application as Degraded. Helm and Flux report success.",
	Fix:     "narrow the budget's selector so that it leaves those pods out, or give minAvailable as a whole number.",
	Find: func(e facts.Step) (found []rules.Finding) {
		hasPod := func(owner manifest.Object) bool { // one that has ended counts too
			return slices.ContainsFunc(e.Live, func(o state.Object) bool { return o.Pod != nil && o.Owner == owner.Ref })
		}
		for _, b := range e.Budgets() {
			warnings := e.SymptomsOf(b.Ref).Where(func(s facts.Symptom) bool { return s.UncountedPods })
			if len(warnings) == 0 || !e.Live.Has(b.Ref) {
				continue
			}
			// The warning outlasts the pods that caused it, and a change that corrected the budget.
			if owners := uncounted(b, hasPod); len(owners) > 0 {
				fails := e.Order.JudgesHealth && e.Refused()
				found = append(found, explainUncounted(b, owners, fails).Citing(warnings.Events()))
			}
		}
		return found
	},
	Predict: func(p facts.Prediction) (found []rules.Finding) {
		// The pods of the others come later, or may have gone.
		hasPods := func(o manifest.Object) bool {
			return o.Ref.Kind() == "DaemonSet" && o.PodSpec() != nil && !facts.SelectsNodes(o.PodSpec())
		}
		for _, b := range p.Budgets() {
			if owners := uncounted(b, p.Order.IsOrdinary); len(owners) > 0 {
				fails := p.Semantics.Wait == lifecycle.HealthWait && slices.ContainsFunc(owners, hasPods)
				found = append(found, explainUncounted(b, owners, fails))
			}
		}
		return found
	},
}

// uncounted lists the objects that pass the test, whose replicas the budget needs, and that have no scale subresource.
func uncounted(b facts.Budget, keep func(manifest.Object) bool) (owners manifest.Manifest) {
	for _, object := range b.Selects {
		if b.NeedsCount() && slices.Contains([]string{"DaemonSet", "Job", "CronJob"}, object.Ref.Kind()) && keep(object) {
			owners = append(owners, object)
		}
	}
	return owners
}

func explainUncounted(b facts.Budget, owners manifest.Manifest, engineFails bool) rules.Finding {
	f := aboutBudget(b, owners.Refs()).
		Say("%s selects the pods of %s, for which Kubernetes has no number of replicas.", facts.At(b.Object), rules.List(owners.Refs())).
		Say("The budget cannot be computed, so it allows no eviction, and Argo CD reports it as Degraded.")
	if engineFails {
		return f
	}
	return f.As(result.Warning)
}
