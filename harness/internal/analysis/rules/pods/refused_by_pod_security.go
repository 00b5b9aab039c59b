package pods

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var refusedByPodSecurity = rules.Rule{
	ID: "refused-by-pod-security", Severity: result.Error, CuredBy: rules.ChartChange,
	Cause:   "A pod breaks the level of Pod Security that its namespace enforces.",
	Engines: admissionEngines,
	Fix:     "change the pod as each check says, in init containers and hooks too. If it needs those rights, deploy it to a namespace whose level allows them.",
	Find: func(e facts.Step) (found []rules.Finding) {
		for _, r := range e.PolicyRefusals() {
			if r.PodSecurity == nil {
				continue
			}
			f := aboutRefusal(r, "Pod Security").
				Say("The namespace enforces the %s level, and the pod fails these checks:", r.PodSecurity.Level)
			for _, check := range r.PodSecurity.Checks {
				f = f.Say("%s: %s.", check.Name, check.Detail)
			}
			found = append(found, f)
		}
		return found
	},
}
