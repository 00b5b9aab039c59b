package manifest

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// IsCustomGroup reports whether only a CRD could make a cluster serve an API group.
func IsCustomGroup(group string) bool {
	builtIn := []string{"apiextensions.k8s.io", "apiregistration.k8s.io"}
	return strings.Contains(group, ".") && !scheme.Scheme.IsGroupRegistered(group) && !slices.Contains(builtIn, group)
}

// APIVersions is what the manifest's CRDs add to .Capabilities.APIVersions.
func (m Manifest) APIVersions() (versions []string) {
	for _, object := range m {
		crd, _ := As[apiextensionsv1.CustomResourceDefinition](object, "CustomResourceDefinition")
		for _, version := range crd.Spec.Versions {
			groupVersion := crd.Spec.Group + "/" + version.Name
			versions = append(versions, groupVersion, groupVersion+"/"+crd.Spec.Names.Kind)
		}
	}
	return versions
}

// Definitions maps each kind and version that the manifest's CRDs define to its CRD.
func (m Manifest) Definitions() map[schema.GroupVersionKind]Object {
	defined := map[schema.GroupVersionKind]Object{}
	for _, crd := range m {
		if crd.Ref.Kind() != "CustomResourceDefinition" || crd.Body == nil {
			continue
		}
		versions, _ := nested(crd.Body.Object, "spec")["versions"].([]any)
		for _, item := range versions {
			version, _ := item.(map[string]any)
			name, _ := version["name"].(string)
			defined[schema.GroupVersionKind{Group: scalar(crd.Body, "spec", "group"), Version: name, Kind: scalar(crd.Body, "spec", "names", "kind")}] = crd
		}
	}
	return defined
}

// Webhooks lists those of a configuration of either kind, in the fields that both have.
func (o Object) Webhooks() []admissionv1.ValidatingWebhook {
	configuration, _ := As[admissionv1.ValidatingWebhookConfiguration](o, "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
	return configuration.Webhooks
}

// Intercepts reports whether the object puts a pod of the chart in the way of requests that have nothing to do with the chart.
func (o Object) Intercepts() bool {
	return o.Ref.Kind() == "APIService" || slices.ContainsFunc(o.Webhooks(), func(webhook admissionv1.ValidatingWebhook) bool {
		return !optsIn(webhook.NamespaceSelector) && !optsIn(webhook.ObjectSelector)
	})
}

// optsIn holds for a selector that asks for a label's value, and so leaves others' objects alone.
func optsIn(selector *metav1.LabelSelector) bool {
	return selector != nil && (len(selector.MatchLabels) > 0 || slices.ContainsFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		return r.Operator == metav1.LabelSelectorOpIn
	}))
}

// Removal says whether Kubernetes, in the given minor version of 1, lacks an object's kind though its group is built in.
// Since is the minor version that removed the kind, or 0 if that is not known.
func (o Object) Removal(minor int) (since int, lacks bool) {
	kind := o.Body.GroupVersionKind()
	if kind.Kind == "" || kind.Version == "" || IsCustomGroup(kind.Group) {
		return 0, false
	}
	typed, err := scheme.Scheme.New(kind)
	if lifecycle, isPrerelease := typed.(interface{ APILifecycleRemoved() (major, minor int) }); isPrerelease {
		_, since = lifecycle.APILifecycleRemoved()
		return since, since <= minor && strings.Contains(kind.Version, "beta")
	}
	since, wasServed := dropped[kind.GroupVersion().String()]
	if err == nil || kind.Version == "v1" && (kind.Group == "apiextensions.k8s.io" || kind.Group == "apiregistration.k8s.io") {
		return 0, false
	}
	// A later Kubernetes may have added a kind in a prerelease version.
	return since, wasServed && since <= minor || kind.Version == "v1"
}

// dropped gives the removal of the API versions that the libraries no longer hold in full.
var dropped = map[string]int{
	"extensions/v1beta1": 16, "apiextensions.k8s.io/v1beta1": 22, "apiregistration.k8s.io/v1beta1": 22,
	"policy/v1beta1": 25, "autoscaling/v2beta1": 25, "autoscaling/v2beta2": 26,
}
