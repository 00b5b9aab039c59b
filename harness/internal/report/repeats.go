package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// disagreements lists each step whose repeats on one engine did not all give the same answers and findings.
func disagreements(report *result.Report) (lines []string) {
	answer := func(c cell) string {
		ids := each(c.step.Findings, func(f result.Finding) string { return f.ID })
		slices.Sort(ids)
		return strings.Join(append([]string{Word(c.step.Status, c.step.Claim, c.step.Reality)}, ids...), ", ")
	}
	for _, runs := range scenarios(report) {
		for _, row := range rowsOf(runs) {
			repeated := slices.DeleteFunc(row.cells, func(c cell) bool { return c.run.Repeat == 0 })
			for _, own := range grouped(repeated, func(c cell) string { return c.run.Engine }) {
				var sides []string
				for _, alike := range grouped(own, answer) {
					sides = append(sides, fmt.Sprintf("%d × %s", len(alike), answer(alike[0])))
				}
				if len(sides) > 1 {
					lines = append(lines, fmt.Sprintf("Repeats disagree: %s  %s on %s: %s.", runs[0].Scenario, row.action, own[0].run.Engine, strings.Join(sides, "; ")))
				}
			}
		}
	}
	return lines
}
