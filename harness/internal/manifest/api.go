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
