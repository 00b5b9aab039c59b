package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// sighting is a finding, and where it was seen.
type sighting struct {
	cell
	result.Finding
	// live marks one of a live release.
	live bool
}

// cause is the sightings that are told as one.
type cause []sighting

// isOfCharts holds for a report whose findings are things to fix in the user's charts.
func isOfCharts(report *result.Report) bool {
	return report.Kind == result.CheckReport || report.Kind == result.LintReport
}

// fault is a finding's cause in one chart. Only one fix or one error can be printed for it, so those that differ are told apart.
type fault struct{ chart, cause, advice string }

func (s sighting) fault() fault {
	if len(s.Objects) == 0 {
		return fault{s.run.Chart, s.Cause, s.Message}
	}
	return fault{s.run.Chart, s.Cause, s.Fix}
}

// causes groups a chart's findings by what is to be fixed, over all its steps and values files, with the gravest first.
// Those of a scenario or a live release are told once for the engines on which a step showed the very same.
func causes(report *result.Report) (all []cause) {
	known := map[string]int{}
	for index, row := range allRows(report) {
		for _, at := range row.cells {
			before := map[string]int{}
			for _, f := range at.step.Findings {
				seen := sighting{at, f, report.Kind == result.DiagnoseReport}
				key := fmt.Sprintln(at.run.Scenario, index, f.ID, f.Severity, f.Message)
				if isOfCharts(report) {
					key = fmt.Sprintln(seen.fault(), f.Severity, f.Accepted, f.Earlier)
				}
				// Two predictions for one step are two things to fix, and so are those for two lines.
				if at.step.Status == result.Linted {
					key += position(placeToChange(f)) + flagsOf(f)
					before[key]++
					key += "#" + strconv.Itoa(before[key])
				}
				if _, isKnown := known[key]; !isKnown {
					known[key], all = len(all), append(all, nil)
				}
				all[known[key]] = append(all[known[key]], seen)
			}
		}
	}
	if !isOfCharts(report) {
		return all
	}
	all = withoutInherited(all)
	slices.SortStableFunc(all, cause.compare)
	return all
}

// withoutInherited tells a fault that both charts have only as the new one's.
func withoutInherited(all []cause) []cause {
	present := map[fault]bool{}
	for _, c := range all {
		if !c[0].Earlier {
			present[c[0].fault()] = true
		}
	}
	return slices.DeleteFunc(all, func(c cause) bool { return c[0].Earlier && present[c[0].fault()] })
}

// ofEarlier follows the severity of a finding that is the earlier chart's.
const ofEarlier = "of the earlier chart"

// compare puts the gravest first, and those that do not count last.
func (c cause) compare(other cause) int {
	severity := func(c cause) result.Severity {
		if !c[0].Counts() {
			return ""
		}
		return c[0].Severity
	}
	return severity(c).Compare(severity(other))
}

func (c cause) heading(list lister) string {
	first := c[0]
	marks := map[result.Severity]string{result.Error: "✗", result.Warning: "!", result.Inconclusive: "?", result.Info: "i"}
	mark, severity := marks[first.Severity], string(first.Severity)
	switch {
	case first.Earlier:
		mark, severity = "i", severity+", "+ofEarlier
	case first.Accepted != "":
		mark, severity = "✓", severity+", accepted"
	}
	names := each(c, func(s sighting) string { return s.run.Scenario })
	actions := each(c, func(s sighting) string { return string(s.step.Action) })
	return fmt.Sprintf("%s %s  %s  %s (%s)", mark, list(names), everyOne(actions), first.ID, severity)
}

func (c cause) colour() colour {
	if !c[0].Counts() {
		return ""
	}
	return map[result.Severity]colour{result.Error: red, result.Warning: yellow, result.Inconclusive: yellow}[c[0].Severity]
}

// basis says what the cause rests on, and names each engine once. It is empty for an older report's finding from before any engine ran.
func (c cause) basis() string {
	var observed, predicted []string
	for _, own := range lists.Group(c, sighting.engine) {
		if first := own[0]; first.live {
			observed = append(observed, first.engine()+": "+liveVerdict(first.step))
		} else if first.step.Status == result.Judged {
			observed = append(observed, first.engine()+": "+verdict(first.step))
		} else if first.step.Status == result.Linted || first.Basis == result.Predicted {
			predicted = append(predicted, first.engine())
		}
	}
	var sentences []string
	if len(observed) > 0 {
		sentences = append(sentences, "On "+strings.Join(observed, "; ")+".")
	}
	if len(predicted) > 0 {
		sentences = append(sentences, "Predicted for "+everyOne(predicted)+".")
	}
	return strings.Join(sentences, " ")
}

// subjectAndPlace names the first object, and the place to change.
func (c cause) subjectAndPlace() string {
	var words []string
	if len(c[0].Objects) > 0 {
		words = append(words, string(c[0].Objects[0]))
	}
	if located := asNamed(*c[0].run, c[0].Locations); len(located) > 0 {
		words = append(words, position(located[0]))
	}
	return cmp.Or(strings.Join(words, " at "), shorten(plain(c[0].Message)))
}

// toldTogether groups the causes that a terminal tells by their first: under check the warnings of one kind in one chart,
// and under lint the findings that differ only in their objects.
func toldTogether(report *result.Report) [][]cause {
	var count int
	before := map[string]int{}
	return lists.Group(causes(report), func(c cause) string {
		switch count++; {
		case !isOfCharts(report) || len(c[0].Objects) == 0:
		case c[0].Severity == result.Error && len(c[0].Objects) == 1 && placeToChange(c[0].Finding).Field == "":
			// Only its message says what is wrong with the object.
		case c[0].step.Status == result.Linted:
			// An object's second fault is not one more case of its first.
			key := fmt.Sprintln(c.heading(everyOne), c.basis(), c[0].Accepted, likeness(c[0].Finding))
			before[fmt.Sprint(key, c[0].Objects)]++
			return fmt.Sprint(key, before[fmt.Sprint(key, c[0].Objects)])
		case c[0].Severity == result.Warning:
			return fmt.Sprintln(c[0].run.Chart, c[0].ID, c[0].Accepted, c[0].Earlier)
		}
		return strconv.Itoa(count)
	})
}

// likeness is what two findings of one rule share if one is just the other for another object.
func likeness(f result.Finding) string {
	return fmt.Sprintln(f.Certainty, each(f.Objects, timeline.Ref.Kind), placeToChange(f).Field, flagsOf(f))
}

// findings returns how many it has left out. Those are, if brief, the ones of scenarios whose runs all went as expected.
func (p *page) findings(report *result.Report, brief bool) (left int) {
	failed := map[string]bool{}
	for _, run := range failures(report) {
		failed[run.Scenario] = true
	}
	for _, alike := range toldTogether(report) {
		if brief && report.Kind == result.RunReport && !failed[alike[0][0].run.Scenario] {
			left++
			continue
		}
		p.blank()
		p.cause(alike)
	}
	return left
}

func (p *page) cause(alike []cause) {
	c := alike[0]
	p.headline(c.colour(), c.heading(p.firstFew))
	if c[0].Accepted != "" {
		p.wrap(2, "Accepted: "+c[0].Accepted)
		return
	}
	if basis := c.basis(); basis != "" {
		p.wrap(2, basis)
	}
	p.finding(*c[0].run, c[0].Finding)
	p.noteObjects(c[0].Finding)
	if len(alike) > 1 {
		p.line(2, "Likewise for:")
		for _, other := range each(alike[1:], cause.subjectAndPlace) {
			p.line(4, "%s", other)
		}
	}
}

func (p *page) finding(run result.Run, f result.Finding) {
	p.wrap(2, f.Message)
	p.locations(2, asNamed(run, f.Locations))
	for _, evidence := range f.Evidence {
		p.wrap(2, "Seen: "+shorten(evidence))
	}
	if f.Fix != noFix && !f.Earlier {
		p.wrap(2, "Fix: "+f.Fix)
	}
	p.trigger(f)
}

// omissions says, once for each reason, what was not judged and why.
func omissions(report *result.Report, list lister) (lines []string) {
	cells := slices.Concat(lists.Map(allRows(report), func(r row) []cell { return r.cells })...)
	left := lists.Filter(cells, func(at cell) bool {
		// What follows an error or a refusal needs no word of its own.
		told := at.run.Error != "" || at.run.Skipped == "" && at.run.Namespace == "" && report.Kind != result.LintReport
		return at.step.Status == result.Unsupported || at.step.Status == result.Skipped && !told
	})
	for _, group := range lists.Group(left, func(c cell) string { return c.step.Message }) {
		lines = append(lines, fmt.Sprintf("%s  %s  %s on %s: %s.",
			list(each(group, func(c cell) string { return c.run.Scenario })),
			strings.Join(each(group, func(c cell) string { return string(c.step.Action) }), ", "), Word(group[0].step.Status, "", ""),
			strings.Join(each(group, cell.engine), ", "), strings.TrimSuffix(group[0].step.Message, ".")))
	}
	return lines
}

// noFix is the fix of a finding that only informs. A terminal leaves it out.
const noFix = "none."
