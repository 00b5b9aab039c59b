package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
)

func isLint(report *result.Report) bool { return slices.ContainsFunc(report.Runs, isLinted) }

func isLinted(run result.Run) bool {
	return slices.ContainsFunc(run.Steps, func(step result.Step) bool { return step.Status == result.Linted })
}

// gravity lists the severities, the gravest first.
var gravity = []result.Severity{result.Error, result.Inconclusive, result.Warning, result.Info}

// counts tells how many findings of each severity count, the gravest first.
func counts(findings []result.Finding) (words []string) {
	for _, severity := range gravity {
		count := 0
		for _, f := range findings {
			if f.Severity == severity && f.Counts() {
				count++
			}
		}
		switch {
		case count == 0:
		case severity == result.Error || severity == result.Warning:
			words = append(words, Plural(count, string(severity)))
		default:
			words = append(words, fmt.Sprintf("%d %s", count, severity))
		}
	}
	return words
}

// cleanWord is the cell of a linted step with no finding. It is not "ok", which says that a release was healthy.
const cleanWord = "clean"

func lintWord(step result.Step) string {
	words := counts(step.Findings)
	if slices.ContainsFunc(step.Findings, func(f result.Finding) bool { return f.Earlier && f.Severity == result.Error }) {
		words = append(words, "earlier fault")
	}
	return append(words, cleanWord)[0]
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
	verdict, charts := "Passed", map[string]bool{}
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
	case slices.ContainsFunc(report.Runs, func(run result.Run) bool { return hasFailed(report, run) }):
		verdict = "Failed"
	case slices.ContainsFunc(report.Runs, IsInconclusive):
		verdict = "Inconclusive"
	}
	text := fmt.Sprintf("%s: %s predicted in %s", verdict, cmp.Or(rules.List(counts(findings)), "nothing"), Plural(len(charts), "chart"))
	if accepted > 0 {
		text += fmt.Sprintf("; %d accepted", accepted)
	}
	if earlier > 0 {
		text += fmt.Sprintf("; %d %s", earlier, ofEarlier)
	}
	if errored > 0 {
		text += "; " + Plural(errored, "run") + " with an error"
	}
	if skipped > 0 {
		text += "; " + Plural(skipped, "run") + " skipped"
	}
	return text + "."
}

// settling has a command for each chart and values with a prediction that only a run can settle.
func settling(report *result.Report) string {
	p := new(page)
	told := map[string]bool{}
	for _, c := range causes(report) {
		if first := c[0]; first.step.Status == result.Linted && first.Counts() && strings.HasSuffix(first.Message, rules.NeedsARun) && !told[first.run.Scenario] {
			told[first.run.Scenario] = true
			p.rerun(*first.run)
		}
	}
	return p.String()
}

var namedObject = regexp.MustCompile(`\b([A-Z]\w+)(?:\.[a-z0-9.-]+)?/[\w.:/-]*\w(?: \([^()\s]+\))?`)

var size = regexp.MustCompile(`[\d.]+ [KM]iB`)

// shape is a finding's message without the names of objects, their files and their sizes.
func shape(f result.Finding) string {
	return size.ReplaceAllString(namedObject.ReplaceAllString(f.Message, "$1"), "")
}
