package apply

import (
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// denial captures the name of a webhook or of a policy.
var denial = regexp.MustCompile(`(?:admission webhook \\?"([^"\\]+)\\?" denied the request|ValidatingAdmissionPolicy '([^']+)' with binding '[^']+' denied request)`)

func ownAdmissionDenies() rules.Rule {
	return rules.Rule{
		ID: "own-admission-denies", Severity: result.Error,
		Cause:   "An admission webhook or policy of the chart denies one of the chart's own objects.",
		Engines: "All. If the webhook or policy is created after the object, the install succeeds and only an upgrade fails.",
		Fix:     "change the object as the denial asks, or leave the chart's own objects out with an objectSelector.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, a := range attempts(e) {
				match := denial.FindStringSubmatch(a.message)
				if match == nil {
					continue
				}
				if configuration, webhook, isOwn := ownWebhook(e, match[1]); isOwn && match[1] != "" {
					f, what := a.about(e, configuration.Ref, e.Manifest.CoveredBy(webhook))
					found = append(found, f.Say("The chart's own webhook %s denies %s.", webhook.Name, what).Say("%s registers the webhook.", facts.At(configuration)))
				}
				if policy, isOwn := slices.Concat(e.Manifest, e.Previous).Find(timeline.NewRef("ValidatingAdmissionPolicy", match[2])); isOwn {
					// A policy's denial always names the object.
					named := slices.DeleteFunc(e.NamedIn(a.message), func(ref timeline.Ref) bool { return ref == policy.Ref })
					f, what := a.about(e, policy.Ref, e.Where(func(o manifest.Object) bool { return slices.Contains(named, o.Ref) }))
					found = append(found, f.Say("The chart's own %s denies %s.", facts.At(policy), what))
				}
			}
			return found
		},
	}
}
