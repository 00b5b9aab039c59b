package facts

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Budget is a PodDisruptionBudget of the release.
type Budget struct {
	manifest.Object
	Spec policyv1.PodDisruptionBudgetSpec
	// Selects lists the objects of the chart whose pods it selects, hooks too.
	Selects manifest.Manifest
}

// Budgets lists those that the step deploys.
func (e Step) Budgets() []Budget {
	return once(e, "budgets", func() (found []Budget) {
		for _, object := range e.Manifest {
			typed, isBudget := manifest.As[policyv1.PodDisruptionBudget](object, "PodDisruptionBudget")
			if !isBudget || !e.Deploys() || !e.Order.IsOrdinary(object) {
				continue
			}
			selector, err := metav1.LabelSelectorAsSelector(typed.Spec.Selector)
			if err != nil {
				continue // the API server refuses it
			}
			found = append(found, Budget{object, typed.Spec, e.Backends().Select(e.NamespaceOf(object), selector)})
		}
		return found
	})
}

// NeedsCount holds if Kubernetes can compute the budget only from the number of replicas of what it selects.
func (b Budget) NeedsCount() bool {
	return b.Spec.MaxUnavailable != nil || b.Spec.MinAvailable != nil && b.Spec.MinAvailable.Type == intstr.String
}

// AllowedEvictions counts as Kubernetes does, which rounds both percentages up. The API server refuses one that cannot be scaled.
func (b Budget) AllowedEvictions(replicas int) int {
	if b.Spec.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.Spec.MaxUnavailable, replicas, true)
		return unavailable
	}
	available, _ := intstr.GetScaledValueFromIntOrPercent(b.Spec.MinAvailable, replicas, true) // zero if it is unset
	return replicas - available
}
