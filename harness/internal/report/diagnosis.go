package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// liveVerdict is verdict for a step that nobody has ended, and that may have begun long ago.
func liveVerdict(step result.Step) string {
	if step.Claim == result.Stuck && step.Seconds > 0 {
		return fmt.Sprintf("stuck (after %s)", words.Duration(step.Seconds))
	}
	return wordOf(step)
}

// releaseRows takes the place of the matrix, since a run is a live release, and its one step the engine's latest attempt.
func releaseRows(report *result.Report) [][]entry {
	rows := [][]entry{entries("release", "engine", "action", "claim", "reality", "finding")}
	for _, run := range report.Runs {
		for _, step := range run.Steps {
			var first string
			if len(step.Findings) > 0 && step.Findings[0].Severity != result.Info {
				first = step.Findings[0].ID
			}
			claim, reality := cmp.Or(string(step.Claim), "none"), cmp.Or(string(step.Reality), "unknown")
			rows = append(rows, entries(run.Scenario, run.Engine, string(step.Action), claim, reality, first))
		}
	}
	return rows
}

// diagnosisSummary counts as healthy only what was seen to be.
func diagnosisSummary(report *result.Report) string {
	var broken, open, healthy int
	for _, run := range report.Runs {
		switch {
		case !run.Passed():
			broken++
		case IsInconclusive(run) || slices.ContainsFunc(run.Steps, func(step result.Step) bool { return step.Reality != result.Healthy }):
			open++
		default:
			healthy++
		}
	}
	parts := []string{fmt.Sprint(broken, " broken"), fmt.Sprint(healthy, " healthy")}
	if open > 0 {
		parts = slices.Insert(parts, 1, fmt.Sprint(open, " inconclusive"))
	}
	return words.Plural(len(report.Runs), "release") + ": " + strings.Join(parts, ", ") + "."
}
