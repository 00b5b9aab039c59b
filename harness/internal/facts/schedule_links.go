package facts

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

type podsByBody map[*unstructured.Unstructured]*corev1.PodSpec

// Grant is a binding with its role. Role is empty if neither the chart nor a prerequisite has it.
type Grant struct{ Binding, Role manifest.Object }

// Grants is on its way out: use Step.Grants.
func (s *Schedule) Grants(o manifest.Object) (grants []Grant) {
	for _, binding := range s.Step.Grants().Of(o) {
		grants = append(grants, Grant{binding.Object, binding.Role})
	}
	return grants
}

// PodMaker is an object that has pods, with their labels.
type PodMaker struct {
	manifest.Object
	Labels map[string]string
}

// makerIndex finds pod makers by a label, with its key as the kind and its value as the name, and by a key alone.
type makerIndex struct{ byLabel, byKey map[place][]*PodMaker }

func indexMakers(s *Schedule) makerIndex {
	index := makerIndex{map[place][]*PodMaker{}, map[place][]*PodMaker{}}
	for _, objects := range []manifest.Manifest{s.Manifest, s.Supplied} {
		for _, object := range objects {
			if !hasPods(object) {
				continue
			}
			maker, namespace := &PodMaker{object, object.Fields.Under(object.PodPath() + "metadata.labels.")}, s.NamespaceOf(object)
			for key, value := range maker.Labels {
				label, anyValue := place{key, namespace, value}, place{kind: key, namespace: namespace}
				index.byLabel[label], index.byKey[anyValue] = append(index.byLabel[label], maker), append(index.byKey[anyValue], maker)
			}
		}
	}
	return index
}

// Selected lists the objects of a namespace whose pods have all the labels. With no labels there are none.
func (s *Schedule) Selected(namespace string, selector map[string]string) (selected []PodMaker) {
	var fewest []*PodMaker
	for key, value := range selector {
		having := Derive(s, indexMakers).byLabel[place{key, namespace, value}]
		if len(having) == 0 {
			return nil
		}
		if fewest == nil || len(having) < len(fewest) {
			fewest = having
		}
	}
	for _, maker := range fewest {
		matches := true
		for key, value := range selector {
			own, has := maker.Labels[key]
			matches = matches && has && own == value
		}
		if matches {
			selected = append(selected, *maker)
		}
	}
	return selected
}

// Resembling lists some of the objects of a namespace whose pods have a label, or else its key.
func (s *Schedule) Resembling(namespace, key, value string) (makers []PodMaker) {
	const most = 20
	index := Derive(s, indexMakers)
	having := index.byLabel[place{key, namespace, value}]
	if len(having) == 0 {
		having = index.byKey[place{kind: key, namespace: namespace}]
	}
	for _, maker := range having[:min(most, len(having))] {
		makers = append(makers, *maker)
	}
	return makers
}

// Backends lists the workloads that a Service selects.
func (s *Schedule) Backends(service manifest.Object) (workloads manifest.Manifest) {
	for _, maker := range s.Selected(s.NamespaceOf(service), service.Fields.Under("spec.selector.")) {
		if manifest.IsWorkload(maker.Ref) {
			workloads = append(workloads, maker.Object)
		}
	}
	return workloads
}

// Elsewhere finds an object of that kind and name in any namespace.
func (s *Schedule) Elsewhere(kind, name string) (manifest.Object, bool) {
	return s.Find(kind, "", name)
}
