// Package report draws results. Each format is a pure function of a result.Report.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// JSON writes the report that programs read.
func JSON(w io.Writer, report *result.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// Text writes the matrix, the findings, what did not go as expected, how to run that again, and a count.
func Text(w io.Writer, report *result.Report) error {
	report = titled(report)
	p := new(page)
	p.matrix(report)
	for _, line := range slices.Concat([]string{versions(report)}, caveats(report), rollouts(report)) {
		if line != "" {
			p.wrap(0, line)
		}
	}
	p.findings(report)
	if lines := differences(report, firstFew); len(lines) > 0 {
		p.blank()
		p.line(0, "Where the engines differ")
		p.wrap(2, strings.Join(lines, "\n"))
	}
	for _, line := range omissions(report, firstFew) {
		p.blank()
		p.wrap(0, "- "+line)
	}
	for _, run := range failures(report) {
		p.blank()
		p.failure(run)
	}
	if hint := whereTheRestIs(p.String()); hint != "" {
		p.blank()
		p.wrap(0, hint)
	}
	if commands := reruns(report); commands != "" {
		p.WriteString("\nTo run a failure again:\n" + commands)
	}
	p.blank()
	p.wrap(0, summary(report))
	text := p.String()
	if wantsColour(w) {
		text = coloured(text)
	}
	_, err := io.WriteString(w, text)
	return err
}

func hasFailed(report *result.Report, run result.Run) bool {
	return !run.Passed() && run.Skipped == "" && (run.Error == "" || !report.Interrupted)
}

// failures lists the runs that need a word of their own. Under check a miss is a finding, which is told elsewhere.
func failures(report *result.Report) []result.Run {
	return slices.DeleteFunc(slices.Clone(report.Runs), func(run result.Run) bool { return !hasFailed(report, run) || isCheck(report) && run.Error == "" })
}

func reruns(report *result.Report) string {
	p := new(page)
	for _, run := range report.Runs {
		if hasFailed(report, run) && run.Namespace != "" {
			p.rerun(run)
		}
	}
	return p.String()
}

// rerun breaks a long command only between its flags, so that it can still be pasted.
func (p *page) rerun(run result.Run) {
	if run.Rerun == "" {
		return
	}
	line, indent := "", 2
	for i, part := range strings.Split(run.Rerun, " --") {
		switch quoted := strings.Count(line, "'")%2 == 1 || strings.Contains(line, `"`); {
		case i == 0:
			line = part
		case !quoted && indent+len(line+" --"+part+` \`) > width:
			p.line(indent, `%s \`, line)
			line, indent = "--"+part, 4
		default:
			line += " --" + part
		}
	}
	if p.line(indent, "%s", line); run.Artifacts != "" {
		p.line(4, "# saved in %s", run.Artifacts)
	}
}

// Failure tells why a run did not pass: its error, or each expectation that it missed.
func Failure(run result.Run) string {
	p := new(page)
	p.failure(run)
	return p.String()
}

// Step tells a step's answers and findings.
func Step(step result.Step) string {
	p := new(page)
	p.line(2, "%s: %s", step.Action, verdict(step))
	for _, finding := range step.Findings {
		p.line(4, "%s (%s)", finding.ID, finding.Severity)
		p.wrap(6, finding.Message)
	}
	return p.String()
}

// Actual tells what happened in the place of an expectation, with the events that bear on it.
func Actual(miss result.Miss) string {
	p := new(page)
	p.wrap(2, "actual: "+miss.Actual)
	p.events(4, miss.Timeline)
	return p.String()
}

func (p *page) failure(run result.Run) {
	if run.Error != "" {
		p.line(0, "ERROR  %s on %s", run.Scenario, run.Engine)
		p.wrap(2, run.Error)
	}
	for i, step := range run.Steps {
		if len(step.Misses) == 0 {
			continue
		}
		p.line(0, "MISSED  %s on %s, step %d (%s)", run.Scenario, run.Engine, i+1, step.Action)
		p.misses(step)
	}
}

func (p *page) misses(step result.Step) {
	for at, miss := range step.Misses {
		p.line(2, "%s", miss.Key)
		p.wrap(4, "expected: "+miss.Expected)
		p.wrap(4, "actual:   "+miss.Actual)
		if at == 0 || fmt.Sprint(miss.Timeline) != fmt.Sprint(step.Misses[at-1].Timeline) {
			p.events(4, miss.Timeline)
		}
	}
	if step.Message != "" && step.Claim != result.Succeeded {
		p.wrap(2, "The engine said: "+shorten(step.Message))
	}
}
