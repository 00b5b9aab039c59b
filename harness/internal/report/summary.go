package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/lists"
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

func (c cell) failsOnWarning() bool {
	hasError := slices.ContainsFunc(c.step.Findings, func(f result.Finding) bool { return f.Severity == result.Error })
	return c.step.WentWrong() && len(c.step.Misses) > 0 && len(c.step.Findings) > 0 && !hasError
}

// caveats are what a reader must know to take the results rightly.
func caveats(report *result.Report) []string {
	lines := slices.Concat(Notes(report), coverageLines(report), disagreements(report))
	noted := lists.Filter(report.Runs, func(run result.Run) bool { return run.EngineNote != "" })
	lines = append(lines, each(noted, func(run result.Run) string { return run.EngineNote + "." })...)
	if slices.ContainsFunc(report.Runs, failedEarly) {
		lines = append(lines, "seatrial ended a step early, because it made no progress. To wait for the whole time-out, add --patient.")
	}
	if report.Kind == result.CheckReport && slices.ContainsFunc(cellsOf(report.Runs), cell.failsOnWarning) {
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
	if report.Kubernetes == "" || isForeseen(report) && !hasStep(report, result.Linted) {
		return ""
	}
	if isForeseen(report) {
		engines := words.List(each(report.Runs, func(run result.Run) string { return run.Engine }))
		return fmt.Sprintf("Rendered for Kubernetes %s, as %s would. Nothing was deployed.", report.Kubernetes, engines)
	}
	versioned := lists.Filter(report.Runs, func(run result.Run) bool { return run.EngineVersion != "" })
	engines := each(versioned, func(run result.Run) string { return engine.ParseID(run.Engine).Base() + " " + run.EngineVersion })
	return strings.Join(append([]string{"Kubernetes " + report.Kubernetes}, engines...), "; ")
}

// tally counts runs by their outcome. What was not run is never among the passes.
type tally struct{ errored, skipped, missed, inconclusive, passed int }

func tallyOf(report *result.Report) (t tally) {
	unconfirmed := func(step result.Step) bool { return step.Reality != result.Healthy }
	for _, run := range report.Runs {
		switch {
		case run.Error != "":
			t.errored++
		case run.Skipped != "":
			t.skipped++
		case !run.Passed():
			t.missed++
		case report.Kind != result.RunReport && IsInconclusive(run),
			report.Kind == result.DiagnoseReport && slices.ContainsFunc(run.Steps, unconfirmed):
			t.inconclusive++
		default:
			t.passed++
		}
	}
	return t
}

// ifAny words a count, or is empty for none.
func ifAny(count int, format string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(format, count)
}

// ifAnyOf is ifAny for a count of a noun.
func ifAnyOf(count int, noun, format string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(format, words.Plural(count, noun))
}

// summary is a report's last line.
func summary(report *result.Report) string {
	t := tallyOf(report)
	good, bad, broken := "as expected", "missed", "with an error"
	switch report.Kind {
	case result.LintReport:
		return lintSummary(report, t)
	case result.PlanReport:
		return planSummary(report, t)
	case result.DiagnoseReport:
		return fmt.Sprintf("%s: %d broken%s, %d healthy.",
			words.Plural(len(report.Runs), "release"), t.errored+t.skipped+t.missed, ifAny(t.inconclusive, ", %d inconclusive"), t.passed)
	case result.CheckReport:
		good, bad = "passed", "failed"
	}
	if report.Interrupted {
		broken = "not finished (interrupted)"
	}
	steps, empty := map[result.Status]int{}, 0
	for _, c := range cellsOf(report.Runs) {
		if c.run.Skipped != "" && c.run.Error == "" {
			continue
		}
		if steps[c.step.Status]++; whyEmpty(c.step) != "" {
			empty++
		}
	}
	return fmt.Sprintf("%s: %d %s, %d %s, %d %s", words.Plural(len(report.Runs), "run"), t.passed, good, t.missed, bad, t.errored, broken) +
		ifAny(t.inconclusive, ", %d inconclusive") +
		ifAny(t.skipped, ", %d skipped") + "." +
		ifAnyOf(steps[result.Unsupported], "step", " %s not supported by the engine, and not judged.") +
		ifAnyOf(steps[result.Skipped], "step", " %s not run.") +
		ifAnyOf(empty, "step", " %s had nothing to test.")
}
