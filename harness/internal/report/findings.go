package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

func (c cause) heading(report *result.Report, list lister) string {
	first := c[0]
	marks := map[result.Severity]string{result.Error: "✗", result.Warning: "!", result.Inconclusive: "?", result.Info: "i"}
	mark, severity := marks[first.Severity], string(first.Severity)
	switch {
	case first.Earlier:
		mark, severity = "i", severity+", "+ofEarlier
	case first.Accepted != "":
		mark, severity = "✓", severity+", accepted"
	}
	names := subjects(report, lists.Map(c, func(s sighting) *result.Run { return s.run }), list)
	actions := each(c, func(s sighting) string { return string(s.step.Action) })
	return fmt.Sprintf("%s %s  %s  %s (%s)", mark, names, everyOne(actions), first.ID, severity)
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
		p.cause(report, alike)
	}
	return left
}

func (p *page) cause(report *result.Report, alike []cause) {
	c := alike[0]
	p.headline(c.colour(), c.heading(report, p.firstFew))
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
	p.places(2, run, f)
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
		told := at.run.Error != "" || at.run.Skipped == "" && at.run.Namespace == "" && !isForeseen(report)
		told = told || isForeseen(report) && doesNotRender(*at.run)
		return at.step.Status == result.Unsupported || at.step.Status == result.Skipped && !told
	})
	for _, group := range lists.Group(left, func(c cell) string { return c.step.Message }) {
		lines = append(lines, fmt.Sprintf("%s  %s  %s on %s: %s.",
			subjects(report, lists.Map(group, func(c cell) *result.Run { return c.run }), list),
			strings.Join(each(group, func(c cell) string { return string(c.step.Action) }), ", "), Word(group[0].step.Status, "", ""),
			strings.Join(each(group, cell.engine), ", "), strings.TrimSuffix(group[0].step.Message, ".")))
	}
	return lines
}

// noFix is the fix of a finding that only informs. A terminal leaves it out.
const noFix = "none."
