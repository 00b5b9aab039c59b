package pods

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
)

// budget is a PodDisruptionBudget of the release, with the objects of the release whose pods it selects.
type budget struct {
	manifest.Object
	spec    policyv1.PodDisruptionBudgetSpec
	selects manifest.Manifest
}

func budgets(e evidence.Evidence) (found []budget) {
	if !e.Deploys() {
		return nil
	}
	for _, object := range e.Ordinary() {
		typed, ok := manifest.As[policyv1.PodDisruptionBudget](object, "PodDisruptionBudget")
		selector, err := metav1.LabelSelectorAsSelector(typed.Spec.Selector)
		if !ok || err != nil || !e.Live.Has(object.Ref) {
			continue
		}
		found = append(found, budget{object, typed.Spec, e.Where(func(o manifest.Object) bool {
			if o.PodSpec() == nil {
				return false
			}
			// An object that names no namespace is in the release's, which the other may spell out.
			namespace := o.Body.GetNamespace()
			return (namespace == typed.Namespace || namespace == "" || typed.Namespace == "") && selector.Matches(podLabels(o))
		})})
	}
	return found
}

func podLabels(object manifest.Object) labels.Set {
	path := []string{"spec", "template", "metadata", "labels"}
	if object.Ref.Kind() == "CronJob" {
		path = append([]string{"spec", "jobTemplate"}, path...)
	}
	found, _, _ := unstructured.NestedStringMap(object.Body.Object, path...)
	return found
}
