package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// telling is one finding, and where it was seen.
type telling struct {
	step    int
	finding result.Finding
	places  []string
}

// findings tells a cause once for all the engines on which it reads the same.
func (p *page) findings(report *result.Report) {
	for _, runs := range scenarios(report) {
		for _, told := range tellings(runs) {
			finding := told.finding
			mark := map[result.Severity]string{result.Error: "✗", result.Warning: "!", result.Inconclusive: "?", result.Info: "i"}[finding.Severity]
			p.blank()
			p.wrap(0, fmt.Sprintf("%s %s  %s  %s (%s)", mark, runs[0].Scenario, runs[0].Steps[told.step].Action, finding.ID, finding.Severity))
			p.wrap(2, "On "+strings.Join(told.places, "; ")+".")
			p.wrap(2, finding.Message)
			for _, evidence := range finding.Evidence {
				p.wrap(2, "Seen: "+shorten(evidence))
			}
			p.wrap(2, "Fix: "+finding.Fix)
		}
		for _, run := range runs {
			for _, step := range run.Steps {
				if step.Status == result.Unsupported {
					p.blank()
					p.wrap(0, fmt.Sprintf("- %s  %s  not supported on %s: %s.", run.Scenario, step.Action, run.Engine, step.Message))
				}
			}
		}
	}
}

func tellings(runs []result.Run) []telling {
	var all []telling
	for index := range runs[0].Steps {
		for _, run := range runs {
			step := run.Steps[index]
			for _, finding := range step.Findings {
				at := slices.IndexFunc(all, func(t telling) bool {
					return t.step == index && t.finding.ID == finding.ID && t.finding.Severity == finding.Severity && t.finding.Message == finding.Message
				})
				if at < 0 {
					at, all = len(all), append(all, telling{step: index, finding: finding})
				}
				all[at].places = append(all[at].places, run.Engine+": "+verdict(step))
			}
		}
	}
	return all
}
