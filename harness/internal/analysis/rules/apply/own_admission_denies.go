package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var ownAdmissionDenies = rules.Rule{
	ID: "own-admission-denies", Severity: result.Error,
	Cause:   "An admission webhook or policy of the chart denies one of the chart's own objects.",
	Engines: "All. If the webhook or policy is created after the object, the install succeeds and only an upgrade fails.",
	Fix:     "change the object as the denial asks, or leave the chart's own objects out with an objectSelector.",
	Find: func(e facts.Step) (found []rules.Finding) {
		for _, write := range e.RefusedWrites() {
			// The first denial stands for the others.
			denials := write.Refusals.Of(facts.RefusedByWebhook, facts.RefusedByPolicy)
			if len(denials) == 0 {
				continue
			}
			if f, isOwn := explainDenial(e, write, denials[0]); isOwn {
				found = append(found, f)
			}
		}
		return found
	},
}

func explainDenial(e facts.Step, write facts.RefusedWrite, denial facts.Refusal) (f rules.Finding, isOwn bool) {
	if webhook, isOwn := e.OwnWebhook(denial.By); isOwn && denial.Reason == facts.RefusedByWebhook {
		f, what := aboutWrite(e, write, webhook.Configuration.Ref, webhook.Covered(e.Manifest))
		return sayingRegistrar(f.Say("The chart's own webhook %s denies %s.", webhook.Name, what), webhook), true
	}
	policy, isOwn := slices.Concat(e.Manifest, e.Previous).Find(timeline.NewRef("ValidatingAdmissionPolicy", denial.By))
	// A policy's denial always names the object.
	named := e.Named()
	candidates := e.Where(func(o manifest.Object) bool { return o.Ref != policy.Ref && slices.Contains(named, o.Ref) })
	f, what := aboutWrite(e, write, policy.Ref, candidates)
	return f.Say("The chart's own %s denies %s.", facts.At(policy), what), isOwn && denial.Reason == facts.RefusedByPolicy
}

// aboutWrite starts a finding on what was refused, and gives the words for that. Candidates are the objects that the admitter covers.
func aboutWrite(e facts.Step, write facts.RefusedWrite, admitter timeline.Ref, candidates manifest.Manifest) (rules.Finding, string) {
	if write.Owner != "" {
		return rules.About(write.Owner, admitter).Quoting(write.Message).Blocking(), "the pods of " + e.At(write.Owner)
	}
	refused := e.RefusedAmong(candidates)
	f := rules.About(including(nil, slices.Concat(refused, []timeline.Ref{admitter}, e.Named())...)...).Quoting(write.Message)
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
