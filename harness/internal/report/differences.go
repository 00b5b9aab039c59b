package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// rollouts tells which workloads each upgrade replaced the pods of, under check.
func rollouts(report *result.Report) (lines []string) {
	if report.Kind != result.CheckReport {
		return nil
	}
	for _, row := range allRows(report) {
		if row.action != result.Upgrade {
			continue
		}
		sides := row.sides(func(step result.Step) string {
			if step.Claim != result.Succeeded {
				return ""
			}
			return cmp.Or(strings.Join(having(step, timeline.Rolled), ", "), "no workload")
		})
		if len(sides) > 0 {
			lines = append(lines, fmt.Sprintf("%s: the upgrade rolled %s.", row.scenario(), strings.Join(sides, "; ")))
		}
	}
	return lines
}

// differences lists the points on which the engines did not do the same, under check. A scenario says so itself.
func differences(report *result.Report, list lister) (lines []string) {
	if report.Kind != result.CheckReport {
		return nil
	}
	for _, row := range allRows(report) {
		tell := func(text string) {
			lines = append(lines, fmt.Sprintf("%s  %s: %s.", row.scenario(), row.action, text))
		}
		if sides := row.sides(func(s result.Step) string { return Word(s.Status, s.Claim, s.Reality) }); len(sides) > 1 {
			tell(strings.Join(sides, "; "))
		}
		for _, alike := range lists.Group(row.objects(), row.split) {
			if split := row.split(alike[0]); split != "" {
				tell(list(lists.Strings(alike)) + " " + split)
			}
		}
	}
	return lines
}

func (r row) objects() (all []timeline.Ref) {
	for _, cell := range r.cells {
		all = append(all, cell.step.Rendered...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// split tells how the engines that succeeded differ over an object. It is empty if they do not.
func (r row) split(ref timeline.Ref) string {
	verb, yes, no := timeline.Rolled, "rolled", "did not roll"
	switch ref.Kind() {
	case "Job":
		verb, yes, no = timeline.Created, "ran", "did not run"
	case "Secret":
		verb, yes, no = timeline.Changed, "changed", "did not change"
	}
	sides := r.sides(func(step result.Step) string {
		switch {
		case step.Claim != result.Succeeded || !slices.Contains(step.Rendered, ref):
			return ""
		case step.Timeline.Has(ref, verb):
			return yes
		}
		return no
	})
	if len(sides) < 2 {
		return ""
	}
	return strings.Join(sides, "; ")
}

func having(step result.Step, verb timeline.Verb) []string {
	events := step.Timeline.Where(func(e timeline.Event) bool { return e.Verb == verb })
	return slices.Sorted(slices.Values(each(events, func(e timeline.Event) string { return string(e.Object) })))
}

// sides tells each answer that the engines give, and if there are several, which engines give it. An empty answer is none.
func (r row) sides(ask func(result.Step) string) (sides []string) {
	answered := slices.DeleteFunc(slices.Clone(r.cells), func(c cell) bool { return c.step.Status != result.Judged || ask(c.step) == "" })
	groups := lists.Group(answered, func(c cell) string { return ask(c.step) })
	for _, alike := range groups {
		side := ask(alike[0].step)
		if len(groups) > 1 {
			side += " on " + everyOne(each(alike, func(c cell) string { return c.run.Engine }))
		}
		sides = append(sides, side)
	}
	return sides
}

// disagreements lists each step whose repeats on one engine did not all give the same answers and findings.
func disagreements(report *result.Report) (lines []string) {
	answer := func(c cell) string {
		ids := each(c.step.Findings, func(f result.Finding) string { return f.ID })
		slices.Sort(ids)
		return strings.Join(append([]string{Word(c.step.Status, c.step.Claim, c.step.Reality)}, ids...), ", ")
	}
	for _, row := range allRows(report) {
		repeated := lists.Filter(row.cells, func(c cell) bool { return c.run.Repeat != 0 })
		for _, own := range lists.Group(repeated, func(c cell) string { return c.run.Engine }) {
			sides := lists.Map(lists.Group(own, answer), func(alike []cell) string { return fmt.Sprintf("%d × %s", len(alike), answer(alike[0])) })
			if len(sides) > 1 {
				lines = append(lines, fmt.Sprintf("Repeats disagree: %s  %s on %s: %s.",
					row.scenario(), row.action, own[0].run.Engine, strings.Join(sides, "; ")))
			}
		}
	}
	return lines
}
