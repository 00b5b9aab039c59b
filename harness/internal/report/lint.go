package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// counts tells how many findings of each severity count, the gravest first.
func counts(findings []result.Finding) (told []string) {
	counted := slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return !f.Counts() })
	slices.SortFunc(counted, func(a, b result.Finding) int { return a.Severity.Compare(b.Severity) })
	for _, alike := range lists.Group(counted, func(f result.Finding) string { return string(f.Severity) }) {
		if severity := alike[0].Severity; severity == result.Error || severity == result.Warning {
			told = append(told, words.Plural(len(alike), string(severity)))
		} else {
			told = append(told, fmt.Sprintf("%d %s", len(alike), severity))
		}
	}
	return told
}

// cleanWord is the cell of a linted step with no finding. It is not "ok", which says that a release was healthy.
const cleanWord = "clean"

func lintWord(step result.Step) string {
	told := counts(step.Findings)
	if slices.ContainsFunc(step.Findings, func(f result.Finding) bool { return f.Earlier && f.Severity == result.Error }) {
		told = append(told, "earlier fault")
	}
	return append(told, cleanWord)[0]
}

// lintSummary counts each cause once, however many engines and steps share it.
func lintSummary(report *result.Report, t tally) string {
	var findings []result.Finding
	var accepted, earlier int
	for _, c := range causes(report) {
		if findings = append(findings, c[0].Finding); c[0].Earlier {
			earlier++
		} else if c[0].Accepted != "" {
			accepted++
		}
	}
	linted := slices.DeleteFunc(slices.Clone(report.Runs), func(run result.Run) bool { return run.Error != "" || run.Skipped != "" })
	charts := each(linted, func(run result.Run) string { return cmp.Or(run.Chart, run.Scenario) })
	text := "nothing was linted"
	if len(charts) > 0 {
		text = cmp.Or(words.List(counts(findings)), "nothing") + " predicted in " + words.Plural(len(charts), "chart")
		files := each(linted, func(run result.Run) string { return run.Chart + " " + run.ValuesFile })
		if len(files) > len(charts) {
			text += fmt.Sprintf(", with %d sets of values", len(files))
		}
	}
	if text = withVerdict(report, t, text); len(charts) == 0 && strings.HasPrefix(text, "Passed") {
		text = "Nothing was linted"
	}
	return text +
		ifAny(accepted, "; %d accepted") +
		ifAny(earlier, "; %d "+ofEarlier) +
		ifAnyOf(t.errored, "run", "; %s with an error") +
		ifAnyOf(t.skipped, "run", "; %s skipped") + "."
}

// withVerdict puts the outcome of a report of predictions before a text.
func withVerdict(report *result.Report, t tally, text string) string {
	switch {
	case t.errored > 0 || report.Interrupted:
		return "Not finished: " + text
	case t.missed > 0:
		return "Failed: " + text
	case slices.ContainsFunc(report.Runs, IsInconclusive):
		return "Inconclusive: " + text
	}
	return "Passed: " + text
}

// doesNotRender holds for a linted run with an error that is about no object, which ends it.
func doesNotRender(run result.Run) bool {
	ends := func(f result.Finding) bool { return f.Severity == result.Error && len(f.Objects) == 0 }
	return slices.ContainsFunc(run.Steps, func(step result.Step) bool { return slices.ContainsFunc(step.Findings, ends) })
}
