package facts

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Webhook is an admission webhook of either kind, in the fields that both have.
type Webhook struct {
	admissionv1.ValidatingWebhook
	// Configuration is the object that registers it.
	Configuration manifest.Object
}

// Webhooks lists those that the objects register.
func Webhooks(objects ...manifest.Object) (all []Webhook) {
	for _, o := range objects {
		configuration, _ := manifest.As[admissionv1.ValidatingWebhookConfiguration](o,
			"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
		for _, webhook := range configuration.Webhooks {
			all = append(all, Webhook{webhook, o})
		}
	}
	return all
}

// Intercepts reports whether an object puts a pod of the chart in the way of requests that have nothing to do with the chart.
func Intercepts(o manifest.Object) bool {
	return o.Ref.Kind() == "APIService" || slices.ContainsFunc(Webhooks(o), func(webhook Webhook) bool {
		return !optsIn(webhook.NamespaceSelector) && !optsIn(webhook.ObjectSelector)
	})
}

// optsIn holds for a selector that asks for a label's value, and so leaves others' objects alone.
func optsIn(selector *metav1.LabelSelector) bool {
	asksForValue := func(r metav1.LabelSelectorRequirement) bool { return r.Operator == metav1.LabelSelectorOpIn }
	return selector != nil && (len(selector.MatchLabels) > 0 || slices.ContainsFunc(selector.MatchExpressions, asksForValue))
}
