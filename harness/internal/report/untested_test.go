package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func succeeded(action result.Action, rendered []timeline.Ref, events ...timeline.Event) result.Step {
	return result.Step{Action: action, Status: result.Judged, Claim: result.Succeeded, Reality: result.Healthy, Rendered: rendered, Timeline: events}
}

func reportOf(run result.Run) *result.Report {
	run.Scenario, run.Engine, run.Chart = "app", "helm3", "app"
	return &result.Report{SchemaVersion: 1, FailOn: result.Error, Runs: []result.Run{run}}
}

// flowed undoes the wrapping of lines.
func flowed(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestEveryFormatSaysThatAStepTestedNothing(t *testing.T) {
	job := []timeline.Ref{"Job/a"}
	hook := timeline.Event{Object: "Job/a", Verb: timeline.Created, Hook: "pre-install"}
	for want, run := range map[string]result.Run{
		"renders no objects": {Steps: []result.Step{succeeded(result.Install, nil)}},
		"has no test hook":   {Steps: []result.Step{succeeded(result.Test, job)}},
		"not tested: Job/a":  {StandIn: true, Steps: []result.Step{succeeded(result.Install, job, hook)}},
	} {
		for name, draw := range map[string]func(io.Writer, *result.Report) error{"text": Text, "junit": JUnit, "markdown": Markdown, "html": HTML} {
			NewWithT(t).Expect(flowed(drawn(t, draw, reportOf(run)))).To(ContainSubstring(want), name)
		}
	}
}

func TestAStepThatTestedNothingIsNoPass(t *testing.T) {
	g := NewWithT(t)
	report := reportOf(result.Run{Steps: []result.Step{succeeded(result.Install, nil)}})
	report.Notes = Notes(report)
	g.Expect(Notes(report)).To(HaveLen(1), "a saved report has the note already")
	g.Expect(flowed(drawn(t, Text, report))).To(And(ContainSubstring("install empty"), ContainSubstring("1 step had nothing to test.")))
	g.Expect(drawn(t, JUnit, report)).To(ContainSubstring(`skipped="1"`))
}

func TestAStepThatTestedSomethingGetsNoNote(t *testing.T) {
	job := []timeline.Ref{"Job/a"}
	NewWithT(t).Expect(Notes(reportOf(result.Run{Steps: []result.Step{
		succeeded(result.Install, job, timeline.Event{Object: "Job/a", Verb: timeline.Created, Hook: "pre-install"}),
		succeeded(result.Test, job, timeline.Event{Object: "Job/a", Verb: timeline.Created, Hook: "test-success"}),
		succeeded(result.Upgrade, nil, timeline.Event{Object: "Job/a", Verb: timeline.Deleted}),
	}}))).To(BeEmpty())
}

func TestAQuestionMarkAndACutListAreExplained(t *testing.T) {
	g := NewWithT(t)
	step := succeeded(result.Install, []timeline.Ref{"Pod/a"})
	g.Expect(drawn(t, Text, reportOf(result.Run{Steps: []result.Step{step}}))).NotTo(Or(ContainSubstring("?"), ContainSubstring("--report-html")))

	step.Findings = []result.Finding{{ID: "no-room", Severity: result.Inconclusive, Objects: []timeline.Ref{"Pod/a", "Pod/b"}, Refines: []string{"general"}}}
	report := reportOf(result.Run{Steps: []result.Step{step}})
	for i := range 5 {
		report.Runs = append(report.Runs, report.Runs[0])
		report.Runs[i+1].Scenario = fmt.Sprint("app", i)
	}
	for _, draw := range []func(io.Writer, *result.Report) error{Text, Markdown} {
		g.Expect(flowed(drawn(t, draw, report))).To(And(
			ContainSubstring("marks an inconclusive step"), ContainSubstring("and 3 more"), ContainSubstring("--report-html"), Not(ContainSubstring("general"))))
	}
	g.Expect(drawn(t, HTML, report)).To(And(ContainSubstring("app3, app4"), ContainSubstring("Pod/a, Pod/b"), Not(ContainSubstring("general"))))
}

func TestEveryFormatSaysHowToWaitLongerForAStepThatWasEndedEarly(t *testing.T) {
	step := result.Step{
		Action: result.Install, Status: result.Judged, Claim: result.Stuck, StuckBy: result.NoProgress, Reality: result.Unhealthy,
		Rendered: []timeline.Ref{"Pod/a"}, Misses: []result.Miss{{}},
	}
	for name, draw := range map[string]func(io.Writer, *result.Report) error{"text": Text, "junit": JUnit, "markdown": Markdown, "html": HTML} {
		for _, step.EndedEarly = range []bool{true, false} {
			text := flowed(drawn(t, draw, reportOf(result.Run{Steps: []result.Step{step}})))
			NewWithT(t).Expect(strings.Contains(text, "To wait for the whole time-out")).To(Equal(step.EndedEarly), name)
		}
	}
}
