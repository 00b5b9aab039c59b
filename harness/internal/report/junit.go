package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCounts struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     float64 `xml:"time,attr"`
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Time    float64      `xml:"time,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int          `xml:"line,attr,omitempty"`
	Failure *junitDetail `xml:"failure"`
	Error   *junitDetail `xml:"error"`
	Skipped *junitDetail `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitDetail struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit has a suite for each scenario, and a case for each step on each engine.
func JUnit(w io.Writer, report *result.Report) error {
	all := junitSuites{junitCounts: junitCounts{Name: "seatrial"}}
	report = titled(report)
	for _, runs := range scenarios(report) {
		suite := junitSuite{junitCounts: junitCounts{Name: plain(runs[0].Scenario)}}
		for _, run := range runs {
			for i := range run.Steps {
				one := newJUnitCase(run, i, report.Kind != result.RunReport)
				suite.Cases = append(suite.Cases, one)
				suite.count(one)
				all.count(one)
			}
		}
		all.Suites = append(all.Suites, suite)
	}
	encoded, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	}
	return err
}

func newJUnitCase(run result.Run, index int, checked bool) junitCase {
	step := run.Steps[index]
	one := junitCase{
		Class: plain(run.Scenario), Name: fmt.Sprintf("%s: %d. %s", run.Engine, index+1, actionOf(step)), Time: step.Seconds,
		Output: strings.Join(caveatsOf(run), "\n"),
	}
	if run.EngineVersion != "" {
		one.Output = strings.TrimSpace(plain(run.Engine+" "+run.EngineVersion) + "\n" + one.Output)
	}
	details := new(page)
	if !checked || slices.ContainsFunc(step.Misses, isFailedExec) {
		details.misses(step)
	}
	for _, finding := range step.Findings {
		details.line(0, "%s (%s)", finding.ID, qualities(finding))
		details.finding(run, finding)
		if file, line := inRepository(run, finding); one.File == "" && line > 0 && len(step.Misses) > 0 {
			one.File, one.Line = harmless(file), line
		}
	}
	if step.Status == result.Linted {
		one.Name += " (lint)"
	}
	switch {
	case len(step.Misses) > 0:
		details.rerun(run)
		one.Failure = &junitDetail{headline(step, checked), details.String()}
	case step.Status == result.Errored:
		one.Error = &junitDetail{plain(step.Message), Paragraph(0, step.Message)}
	case step.Status != result.Judged && step.Status != result.Linted:
		one.Skipped = &junitDetail{Message: Word(step.Status, "", "") + ": " + plain(step.Message)}
	case checked && isOpen(step):
		one.Skipped = &junitDetail{"inconclusive", details.String()}
	case whyEmpty(step) != "":
		one.Skipped = &junitDetail{"nothing to test: " + whyEmpty(step), details.String()}
	default:
		one.Output = strings.TrimSpace(one.Output + "\n" + details.String())
	}
	return one
}

// qualities is a finding's severity and basis, and whether it is accepted or the earlier chart's.
func qualities(f result.Finding) string {
	words := []string{string(f.Severity), string(f.Basis)}
	if f.Accepted != "" {
		words = append(words, "accepted")
	}
	if f.Earlier {
		words = append(words, ofEarlier)
	}
	return everyOne(slices.DeleteFunc(words, isEmpty))
}

// headline is the cause of a failed step, in one line.
func headline(step result.Step, checked bool) string {
	miss := step.Misses[0]
	if checked && !isFailedExec(miss) {
		return plain(miss.Actual)
	}
	text := fmt.Sprintf("%s: expected %s, actual %s", miss.Key, miss.Expected, miss.Actual)
	if len(step.Findings) > 0 && step.Findings[0].Severity == result.Error && !strings.Contains(text, step.Findings[0].ID+":") {
		text += "; " + step.Findings[0].ID + ": " + step.Findings[0].Message
	}
	return plain(text)
}

func (c *junitCounts) count(one junitCase) {
	c.Tests, c.Time = c.Tests+1, math.Round((c.Time+one.Time)*10)/10
	switch {
	case one.Failure != nil:
		c.Failures++
	case one.Error != nil:
		c.Errors++
	case one.Skipped != nil:
		c.Skipped++
	}
}
