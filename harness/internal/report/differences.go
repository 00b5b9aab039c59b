package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// rollouts tells which workloads each upgrade replaced the pods of.
func (p *page) rollouts(report *result.Report) {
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
				p.wrap(0, fmt.Sprintf("%s: the upgrade rolled %s.", runs[0].Scenario, tellSides(sides)))
			}
		}
	}
}

// differences lists the points on which the engines did not do the same.
func (p *page) differences(report *result.Report) {
	var lines []string
	for _, runs := range scenarios(report) {
		for _, row := range rowsOf(runs) {
			for _, aspect := range aspects(row) {
				if sides := row.sides(aspect); len(sides) > 1 {
					lines = append(lines, fmt.Sprintf("%s  %s: %s.", runs[0].Scenario, row.action, tellSides(sides)))
				}
			}
		}
	}
	if len(lines) > 0 {
		p.blank()
		p.line(0, "Where the engines differ")
		p.wrap(2, strings.Join(lines, "\n"))
	}
}

// aspects are the questions to ask of each engine's step. An empty answer takes no side.
func aspects(row row) []func(result.Step) string {
	all := []func(result.Step) string{func(step result.Step) string { return Word(step.Status, step.Claim, step.Reality) }}
	ifOK := func(holds func(result.Step) bool, ref timeline.Ref, yes, no string) func(result.Step) string {
		return func(step result.Step) string {
			switch {
			case step.Claim != result.Succeeded || !slices.Contains(step.Rendered, ref):
				return ""
			case holds(step):
				return string(ref) + " " + yes
			}
			return string(ref) + " " + no
		}
	}
	var objects []timeline.Ref
	for _, cell := range row.cells {
		objects = append(objects, cell.step.Rendered...)
	}
	slices.Sort(objects)
	for _, ref := range slices.Compact(objects) {
		switch ref.Kind() {
		case "Job":
			all = append(all, ifOK(func(s result.Step) bool { return s.Timeline.Has(ref, timeline.Created) }, ref, "ran", "did not run"))
		case "Secret":
			all = append(all, ifOK(func(s result.Step) bool { return s.Timeline.Has(ref, timeline.Changed) }, ref, "changed", "stayed"))
		default:
			all = append(all, ifOK(func(s result.Step) bool { return s.Timeline.Has(ref, timeline.Rolled) }, ref, "rolled", "did not roll"))
		}
	}
	return all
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
