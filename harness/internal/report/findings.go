package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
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
				before := map[string]int{}
				for _, f := range at.step.Findings {
					key := fmt.Sprintln(at.run.Scenario, index, f.ID, f.Severity, f.Message)
					if isCheck(report) && !isDiagnosis(report) {
						key = fmt.Sprintln(at.run.Chart, f.ID, f.Severity, f.Accepted, f.Earlier, f.Template, subject(f, at.run.Namespace))
					}
					// Two predictions for one step are two things to fix, and so are those for two lines.
					if at.step.Status == result.Linted {
						key += position(append(slices.Clone(f.Locations), result.Location{})[0])
						before[key]++
						key += "#" + strconv.Itoa(before[key])
					}
					seen = append(seen, keyed{key, sighting{at, f, isDiagnosis(report)}})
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
	if isCheck(report) && !isDiagnosis(report) {
		all = withoutInherited(all)
		slices.SortStableFunc(all, func(a, b cause) int { return a.rank() - b.rank() })
	}
	return all
}

// withoutInherited tells a fault that both charts have only as the new one's.
func withoutInherited(all []cause) []cause {
	identity := func(c cause) string {
		return fmt.Sprintln(c[0].run.Chart, c[0].ID, c[0].Template, subject(c[0].Finding, c[0].run.Namespace))
	}
	present := map[string]bool{}
	for _, c := range all {
		if !c[0].Earlier {
			present[identity(c)] = true
		}
	}
	return slices.DeleteFunc(all, func(c cause) bool { return c[0].Earlier && present[identity(c)] })
}

// ofEarlier follows the severity of a finding that is the earlier chart's.
const ofEarlier = "of the earlier chart"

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
	if !c[0].Counts() {
		return len(gravity)
	}
	return slices.Index(gravity, c[0].Severity)
}

func (c cause) heading(list lister) string {
	first := c[0]
	mark, severity := map[result.Severity]string{result.Error: "✗", result.Warning: "!", result.Inconclusive: "?", result.Info: "i"}[first.Severity], string(first.Severity)
	if first.Accepted != "" {
		mark, severity = "✓", severity+", accepted"
	}
	if first.Earlier {
		mark, severity = "i", string(first.Severity)+", "+ofEarlier
	}
	return fmt.Sprintf("%s %s  %s  %s (%s)", mark, list(each(c, func(s sighting) string { return s.run.Scenario })),
		strings.Join(each(c, func(s sighting) string { return string(s.step.Action) }), ", "), first.ID, severity)
}

// basis says what the cause rests on, and names each engine once. It is empty for an older report's finding from before any engine ran.
func (c cause) basis() string {
	var observed, predicted []string
	for _, own := range grouped(c, sighting.engine) {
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
	return grouped(causes(report), func(c cause) string {
		switch count++; {
		case !isCheck(report) || isDiagnosis(report) || len(c[0].Objects) == 0:
		case c[0].step.Status == result.Linted:
			return fmt.Sprintln(c.heading(everyOne), c.basis(), c[0].Accepted, shape(c[0].Finding))
		case c[0].Severity == result.Warning:
			return fmt.Sprintln(c[0].run.Chart, c[0].ID, c[0].Accepted, c[0].Earlier)
		}
		return strconv.Itoa(count)
	})
}

// findings returns how many it has left out. Those are, if brief, the ones of scenarios whose runs all went as expected.
func (p *page) findings(report *result.Report, brief bool) (left int) {
	failed := map[string]bool{}
	for _, run := range failures(report) {
		failed[run.Scenario] = true
	}
	for _, alike := range toldTogether(report) {
		if brief && !isCheck(report) && !failed[alike[0][0].run.Scenario] {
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
	p.wrap(0, c.heading(firstFew))
	if c[0].Accepted != "" {
		p.wrap(2, "Accepted: "+c[0].Accepted)
		return
	}
	if basis := c.basis(); basis != "" {
		p.wrap(2, basis)
	}
	p.finding(*c[0].run, c[0].Finding)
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
}

// omissions says, once for each reason, what was not judged and why.
func omissions(report *result.Report, list lister) (lines []string) {
	var left []cell
	for _, runs := range scenarios(report) {
		for _, row := range rowsOf(runs) {
			for _, at := range row.cells {
				// What follows an error or a refusal needs no word of its own.
				told := at.run.Error != "" || at.run.Skipped == "" && at.run.Namespace == "" && !isLinted(*at.run)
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
			strings.Join(each(group, cell.engine), ", "), strings.TrimSuffix(group[0].step.Message, ".")))
	}
	return lines
}

// noFix is the fix of a finding that only informs. A terminal leaves it out.
const noFix = "none."
