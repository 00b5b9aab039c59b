// Package report draws results. Each format is a pure function of a result.Report.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// JSON writes the report that programs read.
func JSON(w io.Writer, report *result.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// Text writes the findings, what did not go as expected and how to run that again. It ends with the matrix and one line of verdict.
func Text(w io.Writer, report *result.Report) error {
	return pageFor(w).report(titled(report), false).show(w)
}

// Brief is Text without the findings of the scenarios that went as expected.
func Brief(w io.Writer, report *result.Report) error {
	return pageFor(w).report(titled(report), true).show(w)
}

func (p *page) show(w io.Writer) error {
	_, err := io.WriteString(w, strings.TrimPrefix(p.String(), "\n"))
	return err
}

func (p *page) report(report *result.Report, brief bool) *page {
	if report.Kind == result.PlanReport {
		return p.planReport(report)
	}
	left := p.findings(report, brief)
	p.section(safetyHeading, safety(report))
	p.section("Where the engines differ", differences(report, p.firstFew))
	p.section(outcomes(report, p.firstFew))
	for _, line := range omissions(report, p.firstFew) {
		p.blank()
		p.wrap(0, "- "+line)
	}
	p.failures(report)
	notes := slices.Concat([]string{versions(report)}, caveats(report), rollouts(report), []string{p.whereTheRestIs()})
	if left > 0 {
		notes = append(notes, "--verbose shows the "+words.Plural(left, "finding")+" of the scenarios that went as expected.")
	}
	if heading, commands := nextCommands(report); commands != "" {
		p.WriteString("\n" + heading + ":\n" + commands)
	}
	if notes = slices.DeleteFunc(notes, isEmpty); len(notes) > 0 {
		p.blank()
		p.wrap(0, strings.Join(notes, "\n"))
	}
	p.blank()
	p.matrix(report)
	return p.verdict(report)
}

func (p *page) verdict(report *result.Report) *page {
	verdict := summary(report)
	if slices.ContainsFunc(report.Runs, func(run result.Run) bool { return hasFailed(report, run) }) {
		verdict = p.painted(red, verdict)
	}
	p.harmlessLine(0, verdict)
	return p
}

// section writes nothing if there are no lines.
func (p *page) section(heading string, lines []string) {
	if len(lines) > 0 {
		p.blank()
		p.line(0, "%s", heading)
		p.wrap(2, strings.Join(lines, "\n"))
	}
}

// nextCommands has a command for each run that failed, or under lint for each chart and values that only a run can settle.
func nextCommands(report *result.Report) (heading, commands string) {
	p := new(page)
	if isForeseen(report) {
		// The run's command does not have the values of an explored finding.
		unsettled := lists.Filter(causes(report), func(c cause) bool {
			return c[0].Certainty == result.NeedsRun && c[0].Counts() && c[0].With == nil
		})
		for _, c := range lists.UniqueBy(unsettled, func(c cause) string { return c[0].run.Scenario }) {
			p.rerun(*c[0].run)
		}
		return "To settle what needs a run", p.String()
	}
	for _, run := range report.Runs {
		if hasFailed(report, run) && run.Namespace != "" {
			p.rerun(run)
		}
	}
	return "To run a failure again", p.String()
}

func hasFailed(report *result.Report, run result.Run) bool {
	return !run.Passed() && run.Skipped == "" && (run.Error == "" || !report.Interrupted)
}

// failures lists the runs that need a word of their own. Under check, every miss but a failed exec is a finding, which is told elsewhere.
func failures(report *result.Report) (runs []result.Run) {
	for _, run := range report.Runs {
		failed := hasFailed(report, run)
		if report.Kind != result.RunReport {
			run = withoutFindingMisses(run)
		}
		if failed && !run.Passed() {
			runs = append(runs, run)
		}
	}
	return runs
}

func withoutFindingMisses(run result.Run) result.Run {
	run.Steps = slices.Clone(run.Steps)
	for i, step := range run.Steps {
		run.Steps[i].Misses = slices.DeleteFunc(slices.Clone(step.Misses), func(miss result.Miss) bool { return !isFailedExec(miss) })
	}
	return run
}

func isFailedExec(miss result.Miss) bool { return miss.Key == string(result.Exec) }

func (p *page) rerun(run result.Run) {
	if run.Rerun == "" {
		return
	}
	if p.command(2, run.Rerun); run.Artifacts != "" {
		p.line(4, "# saved in %s", run.Artifacts)
	}
}

// command breaks a long one only between its flags, so that it can still be pasted.
func (p *page) command(margin int, command string) {
	line, indent := "", margin
	for i, part := range strings.Split(command, " --") {
		switch {
		case i == 0:
			line = part
		case !endsInQuotes(line) && indent+len(line+" --"+part+` \`) > width:
			p.line(indent, `%s \`, line)
			line, indent = "--"+part, margin+2
		default:
			line += " --" + part
		}
	}
	p.line(indent, "%s", line)
}

// endsInQuotes reports whether a shell would still be within a quoted word at the end of a text.
func endsInQuotes(text string) bool {
	var open rune
	for _, r := range text {
		if r == open {
			open = 0
		} else if open == 0 && (r == '\'' || r == '"') {
			open = r
		}
	}
	return open != 0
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
		p.locations(6, finding.Locations)
		p.values(6, finding.Values)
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

// failures tells an error that several runs share once.
func (p *page) failures(report *result.Report) {
	errored := slices.DeleteFunc(failures(report), func(run result.Run) bool { return run.Error == "" })
	if len(errored) > 0 {
		p.blank()
	}
	for _, alike := range lists.Group(errored, func(run result.Run) string { return run.Error }) {
		names := each(alike, func(run result.Run) string { return run.Scenario })
		engines := each(alike, func(run result.Run) string { return run.Engine })
		p.headline(red, strings.TrimSuffix("ERROR  "+p.firstFew(names)+" on "+everyOne(engines), " on "))
		p.wrap(2, alike[0].Error)
	}
	for _, run := range failures(report) {
		if run.Error = ""; Failure(run) != "" {
			p.blank()
			p.failure(run)
		}
	}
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
		heading := fmt.Sprintf("MISSED  %s on %s, step %d (%s)", run.Scenario, run.Engine, i+1, actionOf(step))
		p.harmlessLine(0, p.painted(red, harmless(heading)))
		p.misses(step)
	}
}

// actionOf names the engine too, if that is not the run's.
func actionOf(step result.Step) string {
	name := cmp.Or(step.Name, string(step.Action))
	if step.Engine == "" {
		return name
	}
	return name + " by " + step.Engine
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
