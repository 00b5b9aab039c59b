package report

import (
	"slices"

	"github.com/seatrial/seatrial/harness/result"
)

// missedID stands for a step of a scenario that missed an expectation, where a format needs the ID of a rule.
const missedID = "missed-expectation"

// problem is something to show on a line of the user's repository.
type problem struct {
	run *result.Run
	// Finding gives the rule, the severity and the locations.
	result.Finding
	title string
	// lines say it all to a reader who sees nothing else of the report.
	lines []string
	// identity stays the same while the problem does, wherever its line moves.
	identity string
}

// problems has one for each cause that counts. For scenarios, whose findings are expected, it has one for each step that missed.
func problems(report *result.Report) (all []problem) {
	if report.Kind == result.RunReport {
		return misses(report.Runs)
	}
	for _, c := range causes(report) {
		first := c[0]
		if !first.Counts() {
			continue
		}
		lines := []string{first.Message, c.basis()}
		for _, l := range firstLocations(first.Locations) {
			lines = append(lines, "At "+position(l))
		}
		lines = append(lines, valueLines(first.Values)...)
		if first.Fix != noFix {
			lines = append(lines, "Fix: "+first.Fix)
		}
		lines = append(lines, triggerLines(first.Finding)...)
		if values := slices.DeleteFunc(each(c, func(s sighting) string { return s.run.ValuesFile }), isEmpty); len(values) > 0 {
			lines = append(lines, "With the values of "+firstFew(values)+".")
		}
		lines = slices.DeleteFunc(append(lines, caveatsOf(*first.run)...), isEmpty)
		all = append(all, problem{first.run, first.Finding, first.ID, each(lines, plain), first.Cause})
	}
	return append(all, misses(failures(report))...)
}

func misses(runs []result.Run) (all []problem) {
	for _, c := range cellsOf(runs) {
		if len(c.step.Misses) == 0 {
			continue
		}
		missed := append(slices.Clone(c.step.Findings), result.Finding{})[0]
		missed.ID, missed.Severity = missedID, result.Error
		title := c.run.Scenario + " on " + c.run.Engine
		all = append(all, problem{c.run, missed, title, []string{headline(c.step, false)}, title + string(c.step.Action)})
	}
	return all
}

func isEmpty(text string) bool { return text == "" }
