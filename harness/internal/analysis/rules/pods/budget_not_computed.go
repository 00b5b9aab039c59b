package pods

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func budgetNotComputed() rules.Rule {
	return rules.Rule{
		ID: "budget-not-computed", Severity: result.Error,
		Varies: "a warning unless Argo CD fails on it",
		Cause: "A PodDisruptionBudget with maxUnavailable or a percentage selects pods that have no number of replicas, such as those of a Job or a DaemonSet. " +
			"Kubernetes cannot compute the budget, and allows no eviction.",
		Engines: "Argo CD reports the application as Degraded. Helm and Flux report success.",
		Fix:     "narrow the budget's selector so that it leaves those pods out, or give minAvailable as a whole number.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, b := range budgets(e) {
				warnings := e.History().Where(func(event timeline.Event) bool {
					return event.Object == b.Ref && event.Reason == "CalculateExpectedPodCountFailed"
				})
				// The warning outlasts the pods that caused it, and a change that corrected the budget.
				uncounted := uncountedOwners(e, b)
				if len(warnings) == 0 || len(uncounted) == 0 || !b.needsCount() {
					continue
				}
				f := explainUncounted(b, uncounted).Citing(warnings)
				if !e.Order.JudgesHealth || !e.Refused() {
					f = f.As(result.Warning)
				}
				found = append(found, f)
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			for _, b := range plannedBudgets(p) {
				uncounted := slices.DeleteFunc(b.selects, func(o manifest.Object) bool { return hasScale(o.Ref) })
				if len(uncounted) == 0 || !b.needsCount() {
					continue
				}
				// The pods of the others come later, or may have gone.
				hasPods := func(o manifest.Object) bool {
					return o.Ref.Kind() == "DaemonSet" && o.PodSpec() != nil && !selectsNodes(o.PodSpec())
				}
				f := explainUncounted(b, uncounted.Refs())
				if p.Semantics.Wait != lifecycle.HealthWait || !slices.ContainsFunc(uncounted, hasPods) {
					f = f.As(result.Warning)
				}
				found = append(found, f)
			}
			return found
		},
	}
}

func explainUncounted(b budget, uncounted []timeline.Ref) rules.Finding {
	return b.about(uncounted).
		Say("%s selects the pods of %s, for which Kubernetes has no number of replicas.", facts.At(b.Object), rules.List(uncounted)).
		Say("The budget cannot be computed, so it allows no eviction, and Argo CD reports it as Degraded.")
}

func (b budget) needsCount() bool {
	return b.spec.MaxUnavailable != nil || b.spec.MinAvailable != nil && b.spec.MinAvailable.Type == intstr.String
}

// hasScale is false for the built-in kinds that own pods and have no scale subresource.
func hasScale(ref timeline.Ref) bool {
	return !slices.Contains([]string{"DaemonSet", "Job", "CronJob"}, ref.Kind())
}

// uncountedOwners lists the selected objects that have no scale subresource and still have a pod. A pod that has ended counts too.
func uncountedOwners(e facts.Step, b budget) []timeline.Ref {
	return slices.DeleteFunc(b.selects.Refs(), func(ref timeline.Ref) bool {
		return hasScale(ref) || !slices.ContainsFunc(e.Live, func(o state.Object) bool { return o.Pod != nil && o.Owner == ref })
	})
}
