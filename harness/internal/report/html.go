package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// htmlPage is all that the template draws.
type htmlPage struct {
	Style       template.CSS
	Summary     string
	Notes       []string
	Columns     []string
	Scenarios   []htmlScenario
	Causes      []htmlCause
	Differences []string
	Safety      []string
	// Predicted heads Outcomes, which say what became of the predictions.
	Predicted string
	Outcomes  []string
	// Lint marks a report that has no timelines. Settling has the commands that would test its predictions.
	Lint     bool
	Settling string
	// Plans has the text of each release's plan.
	Plans []htmlPlan
	// Unreached lists the branches that --explore did not reach.
	Unreached []string
}

type htmlPlan struct{ Heading, Text string }

type htmlScenario struct {
	ID, Name string
	// Open marks one that is worth seeing at once.
	Open  bool
	Runs  []htmlRun
	Steps []htmlStep
}

type htmlRun struct {
	result.Run
	ID string
}

type htmlStep struct {
	Label string
	// Seconds is the length of its scale.
	Seconds float64
	Cells   []htmlCell
}

type htmlCell struct {
	result.Step
	swimlanes
	ID, Engine, Column, Options string
	Word, Tone                  string
	Events, Logs                string
}

type htmlCause struct {
	result.Finding
	Heading, Grounds, Link string
}

// HTML is one page that needs no network.
func HTML(w io.Writer, report *result.Report) error {
	report = titled(report)
	drawing, err := template.New("").Funcs(template.FuncMap{
		"plain": plain, "shorten": shorten, "qualities": qualities, "distinct": distinct, "position": position, "source": sourceLine,
		"value": valueLine,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	whole := htmlPage{
		Style: template.CSS(pageStyle), Summary: summary(report), Columns: engineColumns(report), Differences: differences(report, everyOne),
		Notes: slices.Concat([]string{versions(report)}, caveats(report), rollouts(report), omissions(report, everyOne), legend(report)),
	}
	whole.Predicted, whole.Outcomes = outcomes(report, everyOne)
	if whole.Lint = isForeseen(report); whole.Lint {
		_, whole.Settling = nextCommands(report)
	}
	whole.Unreached, whole.Safety = unreachedLines(report), safety(report)
	for _, release := range plansOf(report) {
		whole.Plans = append(whole.Plans, htmlPlan{release.heading(), release.text(allFields)})
	}
	all := scenarios(report)
	whole.Scenarios = lists.Map(all, func(runs []result.Run) htmlScenario { return drawScenario(runs, len(all) == 1) })
	if report.Kind != result.RunReport {
		for _, c := range causes(report) {
			whole.Causes = append(whole.Causes, htmlCause{c[0].Finding, c.heading(report, everyOne), c.basis(), anchorOf(*c[0].run)})
		}
	}
	return drawing.Execute(w, whole)
}

// anchor is the same in every drawing of a run, so that a link to it lasts.
func anchor(names ...string) string {
	return strings.ReplaceAll(url.PathEscape(strings.ReplaceAll(strings.Join(names, "."), " ", "_")), "%", "~")
}

func anchorOf(run result.Run) string {
	if run.Repeat > 1 {
		return anchor(run.Scenario, fmt.Sprintf("%s-%d", run.Engine, run.Repeat))
	}
	return anchor(run.Scenario, run.Engine)
}

func drawScenario(runs []result.Run, alone bool) htmlScenario {
	s := htmlScenario{ID: anchor(runs[0].Scenario), Name: runs[0].Scenario, Open: alone}
	s.Runs = lists.Map(runs, func(run result.Run) htmlRun { return htmlRun{run, anchorOf(run)} })
	for i, row := range rowsOf(runs) {
		step := htmlStep{Label: row.label(), Seconds: 1}
		for _, at := range row.cells {
			from, to := window(at.step)
			step.Seconds = max(step.Seconds, math.Ceil((to-from)*1.05))
		}
		for _, at := range row.cells {
			step.Cells = append(step.Cells, drawCell(at, anchorOf(*at.run)+"."+strconv.Itoa(i+1), step.Seconds))
		}
		s.Steps = append(s.Steps, step)
	}
	return s
}

// tone is the class by which the page colours a step's word.
func (c cell) tone() string {
	step := c.step
	isClean := step.Status == result.Linted && lintWord(step) == cleanWord
	isConfirmed := step.Claim == result.Succeeded && step.Reality == result.Healthy
	wentWell := step.Status == result.Judged && !step.WentWrong() && (isConfirmed || !step.Action.ByEngine())
	switch {
	case len(step.Misses) > 0 || step.Status == result.Errored:
		return "bad"
	case step.Status != result.Judged && step.Status != result.Linted:
		return "none"
	case (isClean || wentWell) && whyEmpty(step) == "" && !c.isInDoubt():
		return "good"
	}
	return "odd"
}

func drawCell(at cell, id string, seconds float64) htmlCell {
	c := htmlCell{Step: at.step, swimlanes: drawLanes(at.step, seconds), ID: id, Engine: at.run.Engine, Word: at.word()}
	engineID := engine.ParseID(c.Engine)
	c.Column, c.Options = engineID.Base(), strings.Join(engineID.Options, "+")
	c.Tone = at.tone()
	from, _ := window(at.step)
	var events, logs page
	for _, event := range at.step.Timeline {
		if event.Verb == timeline.Logged {
			logs.line(0, "%s [%s]", event.Object, event.Container)
			for line := range strings.Lines(event.Message) {
				logs.line(2, "%s", line)
			}
		} else {
			events.line(0, "%5.1f s  %s", event.Seconds-from, shorten(event.String()))
		}
	}
	c.Events, c.Logs = events.String(), logs.String()
	return c
}
