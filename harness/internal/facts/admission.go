package facts

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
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

// OwnWebhook finds a webhook of this chart by name. One of the previous release may still be registered.
func (e Step) OwnWebhook(name string) (Webhook, bool) {
	all := once(e, "webhooks", func() []Webhook { return Webhooks(slices.Concat(e.Manifest, e.Previous)...) })
	return lists.First(all, func(w Webhook) bool { return w.Name == name })
}

// Covered lists the objects that the webhook's rules and object selector take in.
// It does not look at operations, namespaces or match conditions.
func (w Webhook) Covered(objects manifest.Manifest) manifest.Manifest {
	defined := objects.Definitions()
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool {
		resource, _ := meta.UnsafeGuessKindToResource(o.Body.GroupVersionKind())
		if crd, found := defined[o.Body.GroupVersionKind()]; found {
			resource.Resource = crd.Text("spec", "names", "plural")
		}
		return !w.covers(resource.GroupResource(), o.Body.GetLabels())
	})
}

func (w Webhook) covers(resource schema.GroupResource, given labels.Set) bool {
	names := func(patterns []string, name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return pattern == name || pattern == "*" || pattern == "*/*" })
	}
	byRule := slices.ContainsFunc(w.Rules, func(rule admissionv1.RuleWithOperations) bool {
		return names(rule.APIGroups, resource.Group) && names(rule.Resources, resource.Resource)
	})
	return byRule && takesIn(w.ObjectSelector, given)
}

// takesIn is for a webhook's selectors, which take everything if they are unset.
func takesIn(selector *metav1.LabelSelector, given labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
	return err == nil && parsed.Matches(given)
}

// ServerOf finds the workload behind a webhook's Service, if both are in the chart.
func (e Step) ServerOf(w Webhook) (manifest.Object, bool) {
	for _, service := range e.Backends().Services {
		if w.ClientConfig.Service == nil || w.ClientConfig.Service.Name != service.Ref.Name() {
			continue
		}
		for _, workload := range service.Workloads() {
			if _, isOwn := e.Rendered(workload.Ref); isOwn {
				return workload, true
			}
		}
	}
	return manifest.Object{}, false
}

// EarlyCall is a webhook of the chart that the API server would have to call before its pods are ready.
type EarlyCall struct {
	Webhook
	Server manifest.Object
	// AdmitsItself marks one that must admit the pods that serve it. Early are the other objects that it must admit too soon.
	AdmitsItself bool
	Early        []timeline.Ref
}

// EarlyCalls lists those of an install.
func (p Prediction) EarlyCalls() (found []EarlyCall) {
	if p.Action != result.Install {
		return nil
	}
	for _, w := range Webhooks(p.Applied()...) {
		if w.Rules = w.blockingCreates(p.Namespace); len(w.Rules) == 0 {
			continue
		}
		server, isOwn := p.ServerOf(w)
		if !isOwn || !p.sends(server) {
			continue
		}
		early := slices.DeleteFunc(w.Covered(p.Applied()), func(o manifest.Object) bool {
			afterServer := p.Semantics.Wait != lifecycle.NoWait && p.Order.Awaits(server, o, p.Action)
			return afterServer || !p.isCreatedAfter(w.Configuration, o) || cmp.Or(o.Body.GetNamespace(), p.Namespace) != p.Namespace
		})
		admitsItself := p.Order.Awaits(w.Configuration, server, p.Action) && w.covers(corev1.Resource("pods"), server.PodLabels())
		if admitsItself || len(early) > 0 {
			found = append(found, EarlyCall{w, server, admitsItself, early.Refs()})
		}
	}
	return found
}

// blockingCreates lists the rules by which a webhook that cannot be called is sure to stop a create in a namespace.
func (w Webhook) blockingCreates(namespace string) []admissionv1.RuleWithOperations {
	isSure := len(w.MatchConditions) == 0 && ptr.Deref(w.FailurePolicy, admissionv1.Fail) == admissionv1.Fail
	if !isSure || !takesIn(w.NamespaceSelector, labels.Set{corev1.LabelMetadataName: namespace}) {
		return nil
	}
	return lists.Filter(w.Rules, func(rule admissionv1.RuleWithOperations) bool {
		return slices.Contains(rule.Operations, admissionv1.Create) || slices.Contains(rule.Operations, admissionv1.OperationAll)
	})
}

// isCreatedAfter knows that among ordinary objects only custom resources can follow a webhook configuration.
func (p Prediction) isCreatedAfter(configuration, o manifest.Object) bool {
	if p.Order.Awaits(configuration, o, p.Action) {
		return !o.FromCRDs
	}
	together := p.Semantics.StoresRelease && p.Order.IsOrdinary(configuration) && p.Order.IsOrdinary(o)
	return together && IsCustom(o) && (p.Semantics.SortsWebhooksEarly() || o.Ref.Kind() > configuration.Ref.Kind())
}

// RefusedAmong picks the candidates that the engine's message names, or else whose template it names.
// Helm 3 often names neither: then they are those that the step should have written, and did not.
func (e Step) RefusedAmong(candidates manifest.Manifest) []timeline.Ref {
	named := e.Named()
	unwritten := func(o manifest.Object) bool {
		return e.Order.Phase(o, e.Action) != lifecycle.Never && e.IsUnwritten(o.Ref)
	}
	for _, matches := range []func(manifest.Object) bool{
		func(o manifest.Object) bool { return slices.Contains(named, o.Ref) },
		func(o manifest.Object) bool {
			return unwritten(o) && o.Template != "" && strings.Contains(e.Message, o.Template)
		},
		func(o manifest.Object) bool { return unwritten(o) && e.Order.IsOrdinary(o) },
		unwritten,
	} {
		if found := lists.Filter(candidates, matches); len(found) > 0 {
			return found.Refs()
		}
	}
	return nil
}
