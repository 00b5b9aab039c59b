package pods

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func budgetNotComputed() rules.Rule {
	return rules.Rule{
		ID: "budget-not-computed", Severity: result.Error, Refines: []string{rules.Unexplained},
		Varies: "a warning unless Argo CD fails on it",
		Cause: "A PodDisruptionBudget with maxUnavailable or a percentage selects pods that have no number of replicas, such as those of a Job or a DaemonSet. " +
			"Kubernetes cannot compute the budget, and allows no eviction.",
		Engines: "Argo CD reports the application as Degraded. Helm and Flux report success.",
		Fix:     "narrow the budget's selector so that it leaves those pods out, or give minAvailable as a whole number.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, b := range budgets(e) {
				warnings := e.History().Where(func(event timeline.Event) bool {
					return event.Object == b.Ref && event.Reason == "CalculateExpectedPodCountFailed"
				})
				// The warning outlasts the pods that caused it, and a change that corrected the budget.
				uncounted := uncountedOwners(e, b)
				needsCount := b.spec.MaxUnavailable != nil || b.spec.MinAvailable != nil && b.spec.MinAvailable.Type == intstr.String
				if len(warnings) == 0 || len(uncounted) == 0 || !needsCount {
					continue
				}
				f := rules.About(append([]timeline.Ref{b.Ref}, uncounted...)...).Citing(warnings).
					Say("%s selects the pods of %s, for which Kubernetes has no number of replicas.", evidence.At(b.Object), rules.List(uncounted)).
					Say("The budget cannot be computed, so it allows no eviction, and Argo CD reports it as Degraded.")
				if !e.Order.Syncs || !e.Refused() {
					f = f.As(result.Warning)
				}
				found = append(found, f)
			}
			return found
		},
	}
}

// uncountedOwners lists the selected objects that have no scale subresource and still have a pod. A pod that has ended counts too.
func uncountedOwners(e evidence.Evidence, b budget) []timeline.Ref {
	return slices.DeleteFunc(b.selects.Refs(), func(ref timeline.Ref) bool {
		return !slices.Contains([]string{"DaemonSet", "Job", "CronJob"}, ref.Kind()) ||
			!slices.ContainsFunc(e.Live, func(o state.Object) bool { return o.Pod != nil && o.Owner == ref })
	})
}
