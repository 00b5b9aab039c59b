package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const exemptOwnObjects = "leave the chart's own objects out of the webhook, with an objectSelector or a namespaceSelector"

var ownWebhookUnavailable = rules.Rule{
	ID: "own-webhook-unavailable", Severity: result.Error, Varies: "a warning where it is only predicted",
	Cause:   "The chart registers an admission webhook that covers the chart's own objects, and the API server could not call it. Usually its pod is not ready yet.",
	Engines: "All. No engine waits for a webhook's pod between two ordinary objects, so the outcome can be a race.",
	Fix:     exemptOwnObjects + ".",
	Find: func(e facts.Step, report rules.Report) {
		if e.StandIn {
			return // a stand-in answers no webhook, and the chart is not to blame
		}
		for _, write := range e.RefusedWrites() {
			for _, call := range write.Refusals.Of(facts.RefusedWebhookFailed) {
				if webhook, isOwn := e.OwnWebhook(call.By); isOwn {
					report(explainFailedCall(e, write, webhook))
				}
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if p.StandIn {
			return
		}
		for _, call := range p.EarlyCalls() {
			report(explainEarlyCall(call).Unsettled()) // the API server takes a moment to notice a new webhook
		}
	},
}

func explainEarlyCall(call facts.EarlyCall) rules.Finding {
	configuration, server := call.Configuration.Ref, facts.At(call.Server)
	f := rules.About(append(call.Early, configuration)...).
		Say("The chart's own webhook %s must admit %s, before %s is ready to serve it.", call.Name, rules.Few(call.Early), server)
	if call.AdmitsItself {
		f = rules.About(call.Server.Ref, configuration).
			Say("The chart's own webhook %s must admit the pods of %s, which serve it, so they can never start.", call.Name, server)
	}
	return sayingRegistrar(f.At(configuration, "webhooks["+call.Name+"]"), call.Webhook)
}

func explainFailedCall(e facts.Step, write facts.RefusedWrite, webhook facts.Webhook) rules.Finding {
	f, what := aboutWrite(e, write, webhook.Configuration.Ref, webhook.Covered(e.Manifest))
	f = f.At(webhook.Configuration.Ref, "webhooks["+webhook.Name+"]").At(f.Objects[0], "")
	f = f.Say("The chart's own webhook %s must admit %s, but the API server could not call it.", webhook.Name, what)
	f = sayingRegistrar(f, webhook)
	server, isOwn := e.ServerOf(webhook)
	switch {
	case write.Refusals.Has(facts.RefusedWebhookTLS):
		return f.Say("The API server could not set up TLS with it.").
			WithFix("serve the webhook over TLS, with a certificate for its Service's name, and put the authority of that certificate in caBundle.")
	case !isOwn:
		return f.WithFix("check that the webhook's clientConfig names a Service that selects a running pod, or %s.", exemptOwnObjects)
	case write.Owner == server.Ref && !wasReady(e, server.Ref), write.Owner == "" && f.Objects[0] == server.Ref && !e.Live.Has(server.Ref):
		return f.Say("%s serves the webhook itself, so it can never start.", server.Ref)
	case wasReady(e, server.Ref):
		return f.Say("%s serves it, and counted as ready.", facts.At(server)).
			WithFix("check that the Service leads to the port on which the webhook listens, and give the pod a readiness probe on that port.")
	}
	f = f.Say("%s serves it, and was not ready yet.", facts.At(server))
	switch refused, _ := e.Rendered(f.Objects[0]); {
	case write.Owner != "":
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

var ownAdmissionDenies = rules.Rule{
	ID: "own-admission-denies", Severity: result.Error, Outcome: result.OutcomeRefused,
	Symptoms: []string{"invalid-manifest"},
	Cause:    "An admission webhook or policy of the chart denies one of the chart's own objects.",
	Engines:  "All. If the webhook or policy is created after the object, the install succeeds and only an upgrade fails.",
	Fix:      "change the object as the denial asks, or leave the chart's own objects out with an objectSelector.",
	Find: func(e facts.Step, report rules.Report) {
		for _, write := range e.RefusedWrites() {
			// The first denial stands for the others.
			if denials := write.Refusals.Of(facts.RefusedByWebhook, facts.RefusedByPolicy); len(denials) > 0 {
				findOwnDenial(e, write, denials[0], report)
			}
		}
	},
}

func findOwnDenial(e facts.Step, write facts.RefusedWrite, denial facts.Refusal, report rules.Report) {
	webhook, isWebhook := e.OwnWebhook(denial.By)
	policy, isPolicy := slices.Concat(e.Manifest, e.Previous).Find(timeline.NewRef("ValidatingAdmissionPolicy", denial.By))
	switch {
	case isWebhook && denial.Reason == facts.RefusedByWebhook:
		f, what := aboutWrite(e, write, webhook.Configuration.Ref, webhook.Covered(e.Manifest))
		report(sayingRegistrar(f.Say("The chart's own webhook %s denies %s.", webhook.Name, what), webhook))
	case isPolicy && denial.Reason == facts.RefusedByPolicy:
		// A policy's denial always names the object.
		named := e.Named()
		candidates := e.Where(func(o manifest.Object) bool { return o.Ref != policy.Ref && slices.Contains(named, o.Ref) })
		f, what := aboutWrite(e, write, policy.Ref, candidates)
		report(f.Say("The chart's own %s denies %s.", facts.At(policy), what))
	}
}

// aboutWrite starts a finding on what was refused, and gives the words for that. Candidates are the objects that the admitter covers.
func aboutWrite(e facts.Step, write facts.RefusedWrite, admitter timeline.Ref, candidates manifest.Manifest) (rules.Finding, string) {
	if write.Owner != "" {
		return rules.About(write.Owner, admitter).Quoting(write.Message).Blocking(), "the pods of " + e.At(write.Owner)
	}
	refused := e.RefusedAmong(candidates)
	f := rules.About(lists.Unique(refused, []timeline.Ref{admitter}, e.Named())...).Quoting(write.Message)
	switch len(refused) {
	case 0:
		return f, "an object of this release"
	case 1:
		return f, e.At(refused[0])
	}
	return f, rules.Few(refused)
}

func sayingRegistrar(f rules.Finding, webhook facts.Webhook) rules.Finding {
	return f.Say("%s registers the webhook.", facts.At(webhook.Configuration))
}
