package manifest

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Definition finds the CRD of the manifest that defines an object's kind.
func (m Manifest) Definition(o Object) (Object, bool) {
	for _, crd := range m {
		if crd.Ref.Kind() != "CustomResourceDefinition" || crd.Body == nil || o.Body == nil {
			continue
		}
		defined := schema.GroupKind{Group: scalar(crd.Body, "spec", "group"), Kind: scalar(crd.Body, "spec", "names", "kind")}
		if defined.Kind != "" && defined == o.Body.GroupVersionKind().GroupKind() {
			return crd, true
		}
	}
	return Object{}, false
}

// CoveredBy lists the objects that a webhook's rules and object selector take in.
// It does not look at operations, namespaces or match conditions.
func (m Manifest) CoveredBy(webhook admissionv1.ValidatingWebhook) Manifest {
	selector := labels.Everything()
	if parsed, err := metav1.LabelSelectorAsSelector(webhook.ObjectSelector); err == nil && webhook.ObjectSelector != nil {
		selector = parsed
	}
	defined := m.Definitions()
	return slices.DeleteFunc(slices.Clone(m), func(o Object) bool {
		if o.Body == nil || !selector.Matches(labels.Set(o.Body.GetLabels())) {
			return true
		}
		resource, _ := meta.UnsafeGuessKindToResource(o.Body.GroupVersionKind())
		if crd, found := defined[o.Body.GroupVersionKind()]; found {
			resource.Resource = scalar(crd.Body, "spec", "names", "plural")
		}
		return !slices.ContainsFunc(webhook.Rules, func(rule admissionv1.RuleWithOperations) bool {
			return lists(rule.APIGroups, resource.Group) && lists(rule.Resources, resource.Resource)
		})
	})
}

func lists(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == name || strings.Trim(pattern, "*/") == "" && pattern != ""
	})
}

// WebhookServer finds the workload behind a webhook's Service, if both are in the manifest.
func (m Manifest) WebhookServer(webhook admissionv1.ValidatingWebhook) (Object, bool) {
	called := webhook.ClientConfig.Service
	for _, o := range m {
		if called == nil || called.Name != o.Ref.Name() {
			continue
		}
		service, _ := As[corev1.Service](o, "Service")
		if len(service.Spec.Selector) == 0 {
			continue
		}
		selector := labels.SelectorFromSet(service.Spec.Selector)
		if at := slices.IndexFunc(m, func(workload Object) bool { return IsWorkload(workload.Ref) && selector.Matches(workload.PodLabels()) }); at >= 0 {
			return m[at], true
		}
	}
	return Object{}, false
}
