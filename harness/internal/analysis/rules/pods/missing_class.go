package pods

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var missingClass = rules.Rule{
	ID: "missing-class", Severity: result.Error,
	Cause:   "A pod names a PriorityClass or a RuntimeClass that the cluster does not have, so the API server refuses it.",
	Engines: admissionEngines,
	Fix:     "correct the name, or let a value leave it out. If your clusters have that class, create it first as a prerequisite.",
	Find: func(e facts.Step) (found []rules.Finding) {
		fields := map[string]string{"PriorityClass": "priorityClassName", "RuntimeClass": "runtimeClassName"}
		for _, r := range e.PolicyRefusals() {
			if r.AbsentClass != "" {
				f := aboutRefusal(r, "the API server").At(r.Object.Ref, r.Object.PodField(fields[r.AbsentClass.Kind()]))
				found = append(found, f.Say("It names %s, which does not exist.", r.AbsentClass))
			}
		}
		return found
	},
}
