package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// sighting is a finding, and where it was seen.
type sighting struct {
	cell
	result.Finding
}

// cause is the sightings that are told as one.
type cause []sighting

// causes groups a scenario's findings by step and wording. For a chart under seatrial check, it groups them by
// what is to be fixed, over all its steps and values files. The gravest come first there.
func causes(report *result.Report) (all []cause) {
	type keyed struct {
		key string
		sighting
	}
	var seen []keyed
	for _, runs := range scenarios(report) {
		for index, row := range rowsOf(runs) {
			for _, at := range row.cells {
				for _, f := range at.step.Findings {
					key := fmt.Sprintln(at.run.Scenario, index, f.ID, f.Severity, f.Message)
					if isCheck(report) {
						key = fmt.Sprintln(at.run.Chart, f.ID, f.Severity, f.Accepted, f.Template, subject(f, at.run.Namespace))
					}
					seen = append(seen, keyed{key, sighting{at, f}})
				}
			}
		}
	}
	for _, group := range grouped(seen, func(k keyed) string { return k.key }) {
		var c cause
		for _, k := range group {
			c = append(c, k.sighting)
		}
		all = append(all, c)
	}
	if isCheck(report) {
		slices.SortStableFunc(all, func(a, b cause) int { return a.rank() - b.rank() })
	}
	return all
}

// subject tells two findings of one kind and template apart. A Job's or a Pod's name may be new in each run.
func subject(f result.Finding, namespace string) string {
	if len(f.Objects) == 0 {
		return f.Message
	}
	var names []string
	for _, ref := range f.Objects {
		if f.Template != "" && manifest.RunsToEnd(ref) {
			ref = timeline.Ref(ref.Kind())
		}
		names = append(names, strings.ReplaceAll(string(ref), cmp.Or(namespace, "\n"), ""))
	}
	return fmt.Sprint(names, f.Fix)
}

func (c cause) rank() int {
	order := []result.Severity{result.Error, result.Inconclusive, result.Warning, result.Info}
	if c[0].Accepted != "" {
		return len(order)
	}
	return slices.Index(order, c[0].Severity)
}

func (c cause) heading(list lister) string {
	first := c[0]
	mark, severity := map[result.Severity]string{result.Error: "✗", result.Warning: "!", result.Inconclusive: "?", result.Info: "i"}[first.Severity], string(first.Severity)
	if first.Accepted != "" {
		mark, severity = "✓", severity+", accepted"
	}
	return fmt.Sprintf("%s %s  %s  %s (%s)", mark, list(each(c, func(s sighting) string { return s.run.Scenario })),
		strings.Join(each(c, func(s sighting) string { return string(s.step.Action) }), ", "), first.ID, severity)
}

// places names each engine once. It is empty for what was found before any engine ran.
func (c cause) places() string {
	var places []string
	for _, own := range grouped(c, func(s sighting) string { return s.run.Engine }) {
		if own[0].step.Status == result.Judged {
			places = append(places, own[0].run.Engine+": "+verdict(own[0].step))
		}
	}
	return strings.Join(places, "; ")
}

func (p *page) findings(report *result.Report) {
	// Under check, the warnings of one kind in one chart are told by their first.
	var count int
	for _, alike := range grouped(causes(report), func(c cause) string {
		if count++; isCheck(report) && c[0].Severity == result.Warning && len(c[0].Objects) > 0 {
			return fmt.Sprintln(c[0].run.Chart, c[0].ID, c[0].Accepted)
		}
		return strconv.Itoa(count)
	}) {
		c := alike[0]
		p.blank()
		p.wrap(0, c.heading(firstFew))
		if c[0].Accepted != "" {
			p.wrap(2, "Accepted: "+c[0].Accepted)
			continue
		}
		if places := c.places(); places != "" {
			p.wrap(2, "On "+places+".")
		}
		if p.finding(c[0].Finding); len(alike) > 1 {
			p.wrap(2, "Likewise for "+strings.Join(each(alike[1:], func(other cause) string { return string(other[0].Objects[0]) }), ", ")+".")
		}
	}
}

func (p *page) finding(f result.Finding) {
	p.wrap(2, f.Message)
	for _, evidence := range f.Evidence {
		p.wrap(2, "Seen: "+shorten(evidence))
	}
	if f.Fix != noFix {
		p.wrap(2, "Fix: "+f.Fix)
	}
}

// omissions says, once for each reason, what was not judged and why.
func omissions(report *result.Report, list lister) (lines []string) {
	var left []cell
	for _, runs := range scenarios(report) {
		for _, row := range rowsOf(runs) {
			for _, at := range row.cells {
				// What follows an error or a refusal needs no word of its own.
				told := at.run.Error != "" || at.run.Skipped == "" && at.run.Namespace == ""
				if at.step.Status == result.Unsupported || at.step.Status == result.Skipped && !told {
					left = append(left, at)
				}
			}
		}
	}
	for _, group := range grouped(left, func(c cell) string { return c.step.Message }) {
		lines = append(lines, fmt.Sprintf("%s  %s  %s on %s: %s.",
			list(each(group, func(c cell) string { return c.run.Scenario })),
			strings.Join(each(group, func(c cell) string { return string(c.step.Action) }), ", "), Word(group[0].step.Status, "", ""),
			strings.Join(each(group, func(c cell) string { return c.run.Engine }), ", "), strings.TrimSuffix(group[0].step.Message, ".")))
	}
	return lines
}

// noFix is the fix of a finding that only informs. A terminal leaves it out.
const noFix = "none."
