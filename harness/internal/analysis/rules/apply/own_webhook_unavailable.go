package apply

import (
	"cmp"
	"regexp"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	failedCall = regexp.MustCompile(`failed calling webhook \\?"([^"\\]+)`)
	failedTLS  = regexp.MustCompile(`x509:|tls:|HTTP response to HTTPS client|unable to load root certificates`)
)

const exemptOwnObjects = "leave the chart's own objects out of the webhook, with an objectSelector or a namespaceSelector"

func ownWebhookUnavailable() rules.Rule {
	return rules.Rule{
		ID: "own-webhook-unavailable", Severity: result.Error, Varies: "a warning where it is only predicted",
		Cause:   "The chart registers an admission webhook that covers the chart's own objects, and the API server could not call it. Usually its pod is not ready yet.",
		Engines: "All. No engine waits for a webhook's pod between two ordinary objects, so the outcome can be a race.",
		Fix:     exemptOwnObjects + ".",
		Find: func(e facts.Step) []rules.Finding {
			if e.StandIn {
				return nil // a stand-in answers no webhook, and the chart is not to blame
			}
			var found []rules.Finding
			for _, a := range attempts(e) {
				var told []string
				for _, call := range failedCall.FindAllStringSubmatch(a.message, -1) {
					if configuration, webhook, isOwn := ownWebhook(e, call[1]); isOwn && !slices.Contains(told, webhook.Name) {
						found, told = append(found, explainFailedCall(e, a, configuration, webhook)), append(told, webhook.Name)
					}
				}
			}
			return found
		},
		Predict: foreseeFailedCalls,
	}
}

// foreseeFailedCalls stays unsettled, since the API server takes a moment to notice a new webhook.
func foreseeFailedCalls(p facts.Prediction) (found []rules.Finding) {
	if p.Action != result.Install || p.StandIn {
		return nil
	}
	applied := p.Applied()
	for _, configuration := range applied {
		for _, webhook := range configuration.Webhooks() {
			webhook.Rules = blockingCreates(webhook, p.Namespace)
			if len(webhook.Rules) == 0 {
				continue
			}
			server, isOwn := applied.WebhookServer(webhook)
			if !isOwn {
				continue
			}
			early := slices.DeleteFunc(applied.CoveredBy(webhook), func(o manifest.Object) bool {
				afterServer := p.Semantics.Wait != lifecycle.NoWait && p.Order.Awaits(server, o, p.Action)
				return afterServer || !isCreatedAfter(p, configuration, o) || cmp.Or(o.Body.GetNamespace(), p.Namespace) != p.Namespace
			}).Refs()
			var f rules.Finding
			switch {
			case p.Order.Awaits(configuration, server, p.Action) && len(podOf(server).CoveredBy(webhook)) > 0:
				f = rules.About(server.Ref, configuration.Ref).
					Say("The chart's own webhook %s must admit the pods of %s, which serve it, so they can never start.", webhook.Name, facts.At(server))
			case len(early) > 0:
				f = rules.About(append(early, configuration.Ref)...).
					Say("The chart's own webhook %s must admit %s, before %s is ready to serve it.", webhook.Name, rules.Few(early), facts.At(server))
			default:
				continue
			}
			found = append(found, f.At(configuration.Ref, "webhooks["+webhook.Name+"]").Say("%s registers the webhook.", facts.At(configuration)).Unsettled())
		}
	}
	return found
}

// blockingCreates lists the rules by which a webhook that cannot be called is sure to stop a create in a namespace.
func blockingCreates(webhook admissionv1.ValidatingWebhook, namespace string) []admissionv1.RuleWithOperations {
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(webhook.NamespaceSelector, &metav1.LabelSelector{}))
	if err != nil || !selector.Matches(labels.Set{corev1.LabelMetadataName: namespace}) ||
		len(webhook.MatchConditions) > 0 || ptr.Deref(webhook.FailurePolicy, admissionv1.Fail) != admissionv1.Fail {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(webhook.Rules), func(rule admissionv1.RuleWithOperations) bool {
		return !slices.Contains(rule.Operations, admissionv1.Create) && !slices.Contains(rule.Operations, admissionv1.OperationAll)
	})
}

// isCreatedAfter knows that among ordinary objects only custom resources can follow a webhook configuration.
// Helm 4 creates them all after it, and Helm 3 those whose kind sorts later.
func isCreatedAfter(p facts.Prediction, configuration, o manifest.Object) bool {
	if p.Order.Awaits(configuration, o, p.Action) {
		return !o.FromCRDs
	}
	together := p.Semantics.StoresRelease && p.Order.IsOrdinary(configuration) && p.Order.IsOrdinary(o)
	return together && facts.IsCustom(o) && (p.Semantics.Helm4 || o.Ref.Kind() > configuration.Ref.Kind())
}

// podOf is a pod of a workload, as far as a webhook's rules look at it.
func podOf(workload manifest.Object) manifest.Manifest {
	pod := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Pod"}}
	pod.SetLabels(workload.PodLabels())
	return manifest.Manifest{{Body: pod}}
}

func explainFailedCall(e facts.Step, a attempt, configuration manifest.Object, webhook admissionv1.ValidatingWebhook) rules.Finding {
	f, what := a.about(e, configuration.Ref, e.Manifest.CoveredBy(webhook))
	f = f.At(configuration.Ref, "webhooks["+webhook.Name+"]").At(f.Objects[0], "").Say("The chart's own webhook %s must admit %s, but the API server could not call it.", webhook.Name, what).
		Say("%s registers the webhook.", facts.At(configuration))
	server, isOwn := e.Manifest.WebhookServer(webhook)
	switch {
	case failedTLS.MatchString(a.message):
		return f.Say("The API server could not set up TLS with it.").
			WithFix("serve the webhook over TLS, with a certificate for its Service's name, and put the authority of that certificate in caBundle.")
	case !isOwn:
		return f.WithFix("check that the webhook's clientConfig names a Service that selects a running pod, or %s.", exemptOwnObjects)
	case a.owner == server.Ref && !wasReady(e, server.Ref), a.owner == "" && f.Objects[0] == server.Ref && !e.Live.Has(server.Ref):
		return f.Say("%s serves the webhook itself, so it can never start.", server.Ref)
	case wasReady(e, server.Ref):
		return f.Say("%s serves it, and counted as ready.", facts.At(server)).
			WithFix("check that the Service leads to the port on which the webhook listens, and give the pod a readiness probe on that port.")
	}
	f = f.Say("%s serves it, and was not ready yet.", facts.At(server))
	switch refused, _ := e.Manifest.Find(f.Objects[0]); {
	case a.owner != "":
	case e.Order.Phase(refused, e.Action) == lifecycle.Post:
		return f.WithFix("deploy with --wait, so that the hook runs once the webhook's pod is ready, or %s.", exemptOwnObjects)
	case e.Action == result.Install && facts.IsCustom(refused):
		return f.WithFix("move the custom resources to a second release that is installed once this one is ready, or %s.", exemptOwnObjects)
	}
	return f
}

// wasReady reports whether a workload was ready when the engine answered, or is now if it has not.
func wasReady(e facts.Step, workload timeline.Ref) bool {
	ready := false
	for _, event := range facts.Having(e.History(), timeline.Ready, timeline.Unready, timeline.Deleted) {
		if event.Object == workload && (e.Claim != result.Failed || event.Seconds <= e.Claimed) {
			ready = event.Verb == timeline.Ready
		}
	}
	return ready
}
