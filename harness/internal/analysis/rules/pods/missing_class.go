package pods

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var missingClassRefusal = regexp.MustCompile(`^no (PriorityClass) with name (\S+) was found|^pod rejected: (RuntimeClass) "([^"]+)" not found`)

func missingClass() rules.Rule {
	return rules.Rule{
		ID: "missing-class", Severity: result.Error,
		Cause:   "A pod names a PriorityClass or a RuntimeClass that the cluster does not have, so the API server refuses it.",
		Engines: admissionEngines,
		Fix:     "correct the name, or let a value leave it out. If your clusters have that class, create it first as a prerequisite.",
		Find: explainRefusals(missingClassRefusal, func(_ facts.Step, r refusal, match []string) rules.Finding {
			field := ".priorityClassName"
			if match[1] == "" {
				field = ".runtimeClassName"
			}
			return r.finding("the API server").At(r.object.Ref, manifest.PodPath(r.object.Ref.Kind())+field).Say("It names %s/%s, which does not exist.", match[1]+match[3], match[2]+match[4])
		}),
	}
}
