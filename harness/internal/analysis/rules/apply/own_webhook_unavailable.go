package apply

import (
	"regexp"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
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
		ID: "own-webhook-unavailable", Severity: result.Error, Refines: []string{rules.Unexplained},
		Cause:   "The chart registers an admission webhook that covers the chart's own objects, and the API server could not call it. Usually its pod is not ready yet.",
		Engines: "All. No engine waits for a webhook's pod between two ordinary objects, so the outcome can be a race.",
		Fix:     exemptOwnObjects + ".",
		Find: func(e evidence.Evidence) []rules.Finding {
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
	}
}

func explainFailedCall(e evidence.Evidence, a attempt, configuration manifest.Object, webhook admissionv1.ValidatingWebhook) rules.Finding {
	f, what := a.about(e, configuration.Ref, e.Manifest.CoveredBy(webhook))
	f = f.Say("The chart's own webhook %s must admit %s, but the API server could not call it.", webhook.Name, what).
		Say("%s registers the webhook.", evidence.At(configuration))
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
		return f.Say("%s serves it, and counted as ready.", evidence.At(server)).
			WithFix("check that the Service leads to the port on which the webhook listens, and give the pod a readiness probe on that port.")
	}
	f = f.Say("%s serves it, and was not ready yet.", evidence.At(server))
	switch refused, _ := e.Manifest.Find(f.Objects[0]); {
	case a.owner != "":
	case e.Order.Phase(refused, e.Action) == manifest.Post:
		return f.WithFix("deploy with --wait, so that the hook runs once the webhook's pod is ready, or %s.", exemptOwnObjects)
	case e.Action == result.Install && refused.Body != nil && manifest.IsCustomGroup(refused.Body.GroupVersionKind().Group):
		return f.WithFix("move the custom resources to a second release that is installed once this one is ready, or %s.", exemptOwnObjects)
	}
	return f
}

// wasReady reports whether a workload was ready when the engine answered, or is now if it has not.
func wasReady(e evidence.Evidence, workload timeline.Ref) bool {
	ready := false
	for _, event := range evidence.Having(e.History(), timeline.Ready, timeline.Unready, timeline.Deleted) {
		if event.Object == workload && (e.Claim != result.Failed || event.Seconds <= e.Claimed) {
			ready = event.Verb == timeline.Ready
		}
	}
	return ready
}
