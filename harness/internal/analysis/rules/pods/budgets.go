package pods

import (
	"slices"
	"sync"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// budget is a PodDisruptionBudget of the release, with the objects of the release whose pods it selects.
type budget struct {
	manifest.Object
	spec    policyv1.PodDisruptionBudgetSpec
	selects manifest.Manifest
}

// budgets lists those that exist.
func budgets(e facts.Step) []budget {
	if !e.Deploys() {
		return nil
	}
	return budgetsAmong(e.Where(func(o manifest.Object) bool { return isBudget(e, o) && e.Live.Has(o.Ref) }), e.Manifest)
}

// plannedBudgets lists those that a step would apply, with the ordinary objects that they select.
func plannedBudgets(p facts.Prediction) []budget {
	if !p.Deploys() {
		return nil
	}
	return budgetsAmong(p.Where(func(o manifest.Object) bool { return isBudget(p.Step, o) }), p.Ordinary())
}

func isBudget(e facts.Step, o manifest.Object) bool {
	return o.Ref.Kind() == "PodDisruptionBudget" && e.Order.IsOrdinary(o)
}

func budgetsAmong(rendered, selectable manifest.Manifest) (found []budget) {
	pods := sync.OnceValue(selectable.PodIndex)
	for _, object := range rendered {
		typed, ok := manifest.As[policyv1.PodDisruptionBudget](object, "PodDisruptionBudget")
		selector, err := metav1.LabelSelectorAsSelector(typed.Spec.Selector)
		if !ok || err != nil {
			continue
		}
		found = append(found, budget{object, typed.Spec, slices.DeleteFunc(pods().Select(selector), func(o manifest.Object) bool {
			// An object that names no namespace is in the release's, which the other may spell out.
			namespace := o.Body.GetNamespace()
			return namespace != typed.Namespace && namespace != "" && typed.Namespace != ""
		})})
	}
	return found
}

// about starts a finding that points to the budget's number.
func (b budget) about(selected []timeline.Ref) rules.Finding {
	field := "spec.minAvailable"
	if b.spec.MaxUnavailable != nil {
		field = "spec.maxUnavailable"
	}
	return rules.About(append([]timeline.Ref{b.Ref}, selected...)...).At(b.Ref, field)
}
