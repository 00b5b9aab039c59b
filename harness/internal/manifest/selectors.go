package manifest

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// PodLabels gives the labels of the pods that the object makes.
func (o Object) PodLabels() labels.Set {
	found := labels.Set{}
	if o.Body == nil {
		return found
	}
	for key, value := range nested(o.Body.Object, append(templatePath(o.Body.GetKind()), "metadata", "labels")...) {
		if found[key] = ""; value != nil {
			found[key] = fmt.Sprint(value)
		}
	}
	return found
}

// MakesPods reports whether the object holds a pod spec. It is quicker than PodSpec.
func (o Object) MakesPods() bool {
	return o.Body != nil && nested(o.Body.Object, append(templatePath(o.Body.GetKind()), "spec")...)["containers"] != nil
}

// PodIndex finds the objects whose pods a selector takes, without a look at each.
type PodIndex struct {
	all     []*labelled
	byLabel map[[2]string][]*labelled
}

type labelled struct {
	object Object
	labels labels.Set
}

// PodIndex indexes the objects that make pods.
func (m Manifest) PodIndex() PodIndex {
	index := PodIndex{byLabel: map[[2]string][]*labelled{}}
	for _, object := range m {
		if !object.MakesPods() {
			continue
		}
		entry := &labelled{object, object.PodLabels()}
		index.all = append(index.all, entry)
		for key, value := range entry.labels {
			index.byLabel[[2]string{key, value}] = append(index.byLabel[[2]string{key, value}], entry)
		}
	}
	return index
}

// Select lists the matching objects in the manifest's order, whatever their namespace.
func (index PodIndex) Select(selector labels.Selector) (found Manifest) {
	candidates := index.all
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if values := r.ValuesUnsorted(); len(values) == 1 && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			if having := index.byLabel[[2]string{r.Key(), values[0]}]; len(having) < len(candidates) {
				candidates = having
			}
		}
	}
	for _, candidate := range candidates {
		if selector.Matches(candidate.labels) {
			found = append(found, candidate.object)
		}
	}
	return found
}

// StartsPods reports whether creating the object starts pods of the spec that it holds. The operator of a custom resource may change that spec.
func (o Object) StartsPods() bool {
	builtIn := o.Body != nil && !IsCustomGroup(o.Body.GroupVersionKind().Group)
	return builtIn && (IsWorkload(o.Ref) || RunsToEnd(o.Ref)) && o.Fields["spec.replicas"] != "0" && o.Fields["spec.suspend"] != "true"
}
