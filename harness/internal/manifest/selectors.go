package manifest

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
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

// StartsPods reports whether creating the object starts pods of the spec that it holds. The operator of a custom resource may change that spec.
func (o Object) StartsPods() bool {
	builtIn := o.Body != nil && !IsCustomGroup(o.Body.GroupVersionKind().Group)
	return builtIn && (IsWorkload(o.Ref) || RunsToEnd(o.Ref)) && o.Fields["spec.replicas"] != "0" && o.Fields["spec.suspend"] != "true"
}
