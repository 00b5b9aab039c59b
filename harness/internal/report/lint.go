package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// counts tells how many findings of each severity count, the gravest first.
func counts(findings []result.Finding) (told []string) {
	counted := slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return !f.Counts() })
	slices.SortFunc(counted, func(a, b result.Finding) int { return a.Severity.Compare(b.Severity) })
	for _, alike := range grouped(counted, func(f result.Finding) string { return string(f.Severity) }) {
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
func lintSummary(report *result.Report) string {
	var findings []result.Finding
	var accepted, earlier, errored, skipped int
	for _, c := range causes(report) {
		if findings = append(findings, c[0].Finding); c[0].Earlier {
			earlier++
		} else if c[0].Accepted != "" {
			accepted++
		}
	}
	const passed = "Passed"
	verdict, charts := passed, map[string]bool{}
	for _, run := range report.Runs {
		switch {
		case run.Error != "":
			errored++
		case run.Skipped != "":
			skipped++
		default:
			charts[cmp.Or(run.Chart, run.Scenario)] = true
		}
	}
	switch {
	case errored > 0 || report.Interrupted:
		verdict = "Not finished"
	case anyFailed(report):
		verdict = "Failed"
	case slices.ContainsFunc(report.Runs, IsInconclusive):
		verdict = "Inconclusive"
	}
	predicted := cmp.Or(words.List(counts(findings)), "nothing")
	text := fmt.Sprintf("%s: %s predicted in %s", verdict, predicted, words.Plural(len(charts), "chart"))
	switch {
	case len(charts) > 0:
	case verdict == passed:
		text = "Nothing was linted"
	default:
		text = verdict + ": nothing was linted"
	}
	if accepted > 0 {
		text += fmt.Sprintf("; %d accepted", accepted)
	}
	if earlier > 0 {
		text += fmt.Sprintf("; %d %s", earlier, ofEarlier)
	}
	if errored > 0 {
		text += "; " + words.Plural(errored, "run") + " with an error"
	}
	if skipped > 0 {
		text += "; " + words.Plural(skipped, "run") + " skipped"
	}
	return text + "."
}

// settling has a command for each chart and values with a prediction that only a run can settle.
func settling(report *result.Report) string {
	p := new(page)
	told := map[string]bool{}
	for _, c := range causes(report) {
		if first := c[0]; first.Certainty == result.NeedsRun && first.Counts() && !told[first.run.Scenario] {
			told[first.run.Scenario] = true
			p.rerun(*first.run)
		}
	}
	return p.String()
}
