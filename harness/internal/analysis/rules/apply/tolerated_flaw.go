package apply

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func toleratedFlaw() rules.Rule {
	return rules.Rule{
		ID: "tolerated-flaw", Severity: result.Warning,
		Cause:   "An object has a repeated key, a repeated variable or an unknown field. This engine accepted it, but others refuse it.",
		Engines: "Helm 3 and Argo CD accept all three mistakes. Helm 4 accepts only a repeated key.",
		Fix:     "correct the template.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Deploys() || e.Claim == result.Failed {
				return nil
			}
			var found []rules.Finding
			for _, object := range e.Manifest {
				for _, issue := range apiserver.Issues(object) {
					if issue.Passing != "" && e.Live.Has(object.Ref) {
						f := rules.About(object.Ref).At(object.Ref, issue.Field).Citing(e.EventsOf(object.Ref, timeline.Created, timeline.Changed))
						found = append(found, sayingTolerated(f.Quoting(strings.Join(e.Warnings, "; ")), issue, object))
					}
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) []rules.Finding {
			_, tolerated := foreseenIssues(p)
			return tolerated.findings(sayingTolerated)
		},
	}
}

func sayingTolerated(f rules.Finding, issue apiserver.Issue, object manifest.Object) rules.Finding {
	return sayingIssue(f, object, issue).Say("%s", issue.Passing)
}
