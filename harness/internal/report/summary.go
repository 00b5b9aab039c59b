package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// IsInconclusive reports whether a step of the run has a finding of that severity which nobody has accepted.
func IsInconclusive(run result.Run) bool {
	return slices.ContainsFunc(run.Steps, isOpen)
}

func isOpen(step result.Step) bool {
	return slices.ContainsFunc(step.Findings, func(f result.Finding) bool { return f.Severity == result.Inconclusive && f.Counts() })
}

func failedEarly(run result.Run) bool {
	return !run.Passed() && slices.ContainsFunc(run.Steps, func(step result.Step) bool { return step.EndedEarly })
}

func failsOnWarning(run result.Run) bool {
	return slices.ContainsFunc(run.Steps, func(step result.Step) bool {
		hasError := slices.ContainsFunc(step.Findings, func(f result.Finding) bool { return f.Severity == result.Error })
		return step.WentWrong() && len(step.Misses) > 0 && len(step.Findings) > 0 && !hasError
	})
}

// caveats are what a reader must know to take the results rightly.
func caveats(report *result.Report) []string {
	lines := slices.Concat(Notes(report), disagreements(report))
	for _, note := range each(report.Runs, func(run result.Run) string { return run.EngineNote }) {
		if note != "" {
			lines = append(lines, note+".")
		}
	}
	if slices.ContainsFunc(report.Runs, failedEarly) {
		lines = append(lines, "seatrial ended a step early, because it made no progress. To wait for the whole time-out, add --patient.")
	}
	if report.Kind == result.CheckReport && slices.ContainsFunc(report.Runs, failsOnWarning) {
		lines = append(lines,
			"A step that does not finish fails the check, even if its cause is only a warning. To allow it, accept that finding.")
	}
	if slices.ContainsFunc(report.Runs, func(run result.Run) bool { return run.StandIn }) {
		lines = append(lines, "A stand-in ran in each container: the chart's programs were not tested.")
	}
	return lines
}

// caveatsOf is for a format that shows a run apart from its report.
func caveatsOf(run result.Run) []string {
	return caveats(&result.Report{Kind: result.RunReport, Runs: []result.Run{run}})
}

// versions is empty if the report has no Kubernetes version, or nothing was rendered for it.
func versions(report *result.Report) string {
	if report.Kubernetes == "" || report.Kind == result.LintReport && !hasStep(report, result.Linted) {
		return ""
	}
	if report.Kind == result.LintReport {
		return "Rendered for Kubernetes " + report.Kubernetes + ". Nothing was deployed."
	}
	all := []string{"Kubernetes " + report.Kubernetes}
	for _, run := range report.Runs {
		base := engine.ParseID(run.Engine).Base()
		if version := base + " " + run.EngineVersion; run.EngineVersion != "" && !slices.Contains(all, version) {
			all = append(all, version)
		}
	}
	return strings.Join(all, "; ")
}

// summary counts the runs by their outcome. What was not run is never among the passes.
func summary(report *result.Report) string {
	if report.Kind == result.LintReport {
		return lintSummary(report)
	}
	if report.Kind == result.DiagnoseReport {
		return diagnosisSummary(report)
	}
	var passed, missed, errored, skipped, inconclusive, empty int
	steps := map[result.Status]int{}
	for _, run := range report.Runs {
		switch {
		case run.Error != "":
			errored++
		case run.Skipped != "":
			skipped++
			continue
		case !run.Passed():
			missed++
		case report.Kind == result.CheckReport && IsInconclusive(run):
			inconclusive++
		default:
			passed++
		}
		for _, step := range run.Steps {
			if steps[step.Status]++; whyEmpty(step) != "" {
				empty++
			}
		}
	}
	good, bad, broken := "as expected", "missed", "with an error"
	if report.Kind == result.CheckReport {
		good, bad = "passed", "failed"
	}
	if report.Interrupted {
		broken = "not finished (interrupted)"
	}
	text := fmt.Sprintf("%s: %d %s, %d %s, %d %s", words.Plural(len(report.Runs), "run"), passed, good, missed, bad, errored, broken)
	if inconclusive > 0 {
		text += fmt.Sprintf(", %d inconclusive", inconclusive)
	}
	if skipped > 0 {
		text += fmt.Sprintf(", %d skipped", skipped)
	}
	if text += "."; steps[result.Unsupported] > 0 {
		text += fmt.Sprintf(" %s not supported by the engine, and not judged.", words.Plural(steps[result.Unsupported], "step"))
	}
	if steps[result.Skipped] > 0 {
		text += fmt.Sprintf(" %s not run.", words.Plural(steps[result.Skipped], "step"))
	}
	if empty > 0 {
		text += fmt.Sprintf(" %s had nothing to test.", words.Plural(empty, "step"))
	}
	return text
}
