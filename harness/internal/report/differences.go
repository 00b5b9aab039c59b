package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// rollouts tells which workloads each upgrade replaced the pods of, under check.
func rollouts(report *result.Report) (lines []string) {
	if report.Kind != result.CheckReport {
		return nil
	}
	for _, runs := range scenarios(report) {
		for _, row := range rowsOf(runs) {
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
				lines = append(lines, fmt.Sprintf("%s: the upgrade rolled %s.", runs[0].Scenario, tellSides(sides)))
			}
		}
	}
	return lines
}

// differences lists the points on which the engines did not do the same, under check. A scenario says so itself.
func differences(report *result.Report, list lister) (lines []string) {
	if report.Kind != result.CheckReport {
		return nil
	}
	for _, runs := range scenarios(report) {
		for _, row := range rowsOf(runs) {
			tell := func(text string) {
				lines = append(lines, fmt.Sprintf("%s  %s: %s.", runs[0].Scenario, row.action, text))
			}
			if sides := row.sides(func(s result.Step) string { return Word(s.Status, s.Claim, s.Reality) }); len(sides) > 1 {
				tell(tellSides(sides))
			}
			for _, alike := range grouped(row.objects(), row.split) {
				if split := row.split(alike[0]); split != "" {
					tell(list(each(alike, func(ref timeline.Ref) string { return string(ref) })) + " " + split)
				}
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
	return tellSides(sides)
}

func having(step result.Step, verb timeline.Verb) (objects []string) {
	for _, event := range step.Timeline {
		if event.Verb == verb {
			objects = append(objects, string(event.Object))
		}
	}
	slices.Sort(objects)
	return slices.Compact(objects)
}

// side is the engines that give one answer.
type side struct {
	answer  string
	engines []string
}

func (r row) sides(ask func(result.Step) string) (sides []side) {
	for _, cell := range r.cells {
		answer := ask(cell.step)
		if answer == "" || cell.step.Status != result.Judged {
			continue
		}
		at := slices.IndexFunc(sides, func(s side) bool { return s.answer == answer })
		if at < 0 {
			at, sides = len(sides), append(sides, side{answer: answer})
		}
		sides[at].engines = append(sides[at].engines, cell.run.Engine)
	}
	return sides
}

func tellSides(sides []side) string {
	if len(sides) == 1 {
		return sides[0].answer
	}
	var parts []string
	for _, s := range sides {
		parts = append(parts, s.answer+" on "+strings.Join(s.engines, ", "))
	}
	return strings.Join(parts, "; ")
}
