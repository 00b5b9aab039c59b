package apply

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func toleratedFlaw() rules.Rule {
	return rules.Rule{
		ID: "tolerated-flaw", Severity: result.Warning,
		Cause: "An object has a repeated key, a repeated variable or port, or an unknown field. " +
			"This engine accepted it, but others refuse it.",
		Engines: "Helm 3 and Argo CD accept all these mistakes. Helm 4 accepts only a repeated key.",
		Fix:     "correct the template.",
		Find: func(e facts.Step) (found []rules.Finding) {
			if !e.Deploys() || e.Claim == result.Failed {
				return nil
			}
			for _, issue := range e.Issues() {
				f := explainTolerated(issue).Citing(e.EventsOf(issue.Object.Ref, timeline.Created, timeline.Changed))
				found = append(found, f.Quoting(strings.Join(e.Warnings, "; ")))
			}
			return found
		},
		Predict: func(p facts.Prediction) []rules.Finding { return foreseeIssues(p, false, explainTolerated) },
	}
}

func explainTolerated(issue facts.Issue) rules.Finding {
	return explainIssue(issue).Say("%s", issue.Passing)
}
