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

// Text writes the matrix, the findings, what did not go as expected, and a count.
func Text(w io.Writer, report *result.Report) error {
	p := new(page)
	p.matrix(report)
	if lines := slices.DeleteFunc(append([]string{versions(report)}, caveats(report)...), func(line string) bool { return line == "" }); len(lines) > 0 {
		p.wrap(0, strings.Join(lines, "\n"))
	}
	if isCheck(report) {
		p.rollouts(report)
	}
	p.findings(report)
	if isCheck(report) {
		p.differences(report)
	}
	for _, line := range omissions(report) {
		p.blank()
		p.wrap(0, "- "+line)
	}
	for _, run := range report.Runs {
		// Under check, a miss is a finding, which has been told.
		if run.Error != "" && !report.Interrupted || run.Error == "" && run.Skipped == "" && !run.Passed() && !isCheck(report) {
			p.blank()
			p.failure(run)
		}
	}
	p.blank()
	p.wrap(0, summary(report))
	_, err := io.WriteString(w, p.String())
	return err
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
}
