package apply

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func toleratedFlaw() rules.Rule {
	return rules.Rule{
		ID: "tolerated-flaw", Severity: result.Warning,
		Cause:   "An object has a repeated key, a repeated variable or an unknown field. This engine accepted it, but others refuse it.",
		Engines: "Helm 3 and Argo CD accept all three mistakes. Helm 4 accepts only a repeated key.",
		Fix:     "correct the template.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Deploys() || e.Claim == result.Failed {
				return nil
			}
			var found []rules.Finding
			for _, object := range e.Manifest {
				for _, issue := range object.Issues {
					if issue.Passing != "" && e.Live.Has(object.Ref) {
						found = append(found, rules.About(object.Ref).Citing(e.EventsOf(object.Ref, timeline.Created, timeline.Changed)).
							Quoting(strings.Join(e.Warnings, "; ")).Say("%s %s.", evidence.At(object), issue.Problem).Say("%s", issue.Passing).WithFix("%s", issue.Fix))
					}
				}
			}
			return found
		},
	}
}
