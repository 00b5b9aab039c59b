package analysis

import (
	"strings"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func toleratedFlaw() Rule {
	return Rule{
		ID: "tolerated-flaw", Severity: result.Warning,
		Cause:   "An object has a repeated key, a repeated variable or an unknown field, which this engine let pass and others refuse.",
		Engines: "Helm 3 and Argo CD let all three pass, and Helm 4 a repeated key.",
		Fix:     "mend the template.",
		find: func(e Evidence) []finding {
			if !e.deploys() || e.Claim == result.Failed {
				return nil
			}
			var found []finding
			for _, object := range e.Manifest {
				for _, flaw := range object.Issues {
					if flaw.Passing != "" && e.Live.Has(object.Ref) {
						found = append(found, about(object.Ref).citing(e.eventsOf(object.Ref, timeline.Created, timeline.Changed)).
							quoting(strings.Join(e.Warnings, "; ")).say("%s %s.", at(object), flaw.Problem).say("%s", flaw.Passing).fix("%s", flaw.Fix))
					}
				}
			}
			return found
		},
	}
}
