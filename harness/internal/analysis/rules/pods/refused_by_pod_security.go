package pods

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var (
	// podSecurityRefusal matches the level, and a list of failed checks, each with its details in brackets.
	podSecurityRefusal = regexp.MustCompile(`^violates PodSecurity "(\w+):[\w.]+": ((?:[^(),]+ \([^)]*\)(?:, )?)*)`)
	failedCheck        = regexp.MustCompile(`([^(), ][^(),]*) \(([^)]*)\)`)
)

func refusedByPodSecurity() rules.Rule {
	return rules.Rule{
		ID: "refused-by-pod-security", Severity: result.Error, CuredBy: rules.ChartChange,
		Cause:   "A pod breaks the level of Pod Security that its namespace enforces.",
		Engines: admissionEngines,
		Fix:     "change the pod as each check says, in init containers and hooks too. If it needs those rights, deploy it to a namespace whose level allows them.",
		Find: explainRefusals(podSecurityRefusal, func(_ facts.Step, r refusal, match []string) rules.Finding {
			f := r.finding("Pod Security").Say("The namespace enforces the %s level, and the pod fails these checks:", match[1])
			for _, check := range failedCheck.FindAllStringSubmatch(match[2], -1) {
				f = f.Say("%s: %s.", check[1], check[2])
			}
			return f
		}),
	}
}
