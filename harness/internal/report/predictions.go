package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Predictions writes the errors and warnings of a lint report that count, before the runs that will test them.
// It gives each error in full, and a warning in two lines. It writes nothing if there is none.
func Predictions(w io.Writer, lint *result.Report) error {
	lint = titled(lint)
	told := slices.DeleteFunc(toldTogether(lint), func(alike []cause) bool {
		return !alike[0][0].Counts() || alike[0][0].Severity == result.Info
	})
	if len(told) == 0 {
		return nil
	}
	p := pageFor(w)
	p.line(0, "Predicted from the rendered chart. The runs will show what holds.")
	for _, alike := range told {
		p.blank()
		if c := alike[0]; c[0].Severity == result.Error {
			p.cause(lint, alike)
		} else {
			p.headline(c.colour(), c.heading(lint, firstFew))
			p.wrap(2, firstFew(each(alike, cause.subjectAndPlace)))
		}
	}
	p.blank()
	return p.show(w)
}

// foreseen is a prediction, and the step that it was made for.
type foreseen struct {
	cell
	result.Prediction
}

// outcomes says of each prediction on which engines it was borne out. One step that bears it out is enough for an engine.
func outcomes(report *result.Report, list lister) (heading string, lines []string) {
	var all []foreseen
	for _, c := range cellsOf(report.Runs) {
		for _, prediction := range c.step.Predictions {
			all = append(all, foreseen{c, prediction})
		}
	}
	if len(all) == 0 {
		return "", nil
	}
	slices.SortStableFunc(all, func(a, b foreseen) int { return a.Severity.Compare(b.Severity) })
	answers := []string{"borne out", "not borne out", "not tested"}
	totals := make([]int, len(answers))
	for _, same := range lists.Group(all, func(f foreseen) string { return fmt.Sprintln(f.run.Chart, f.ID, f.subject()) }) {
		engines := make([][]string, len(answers))
		for _, own := range lists.Group(same, foreseen.engine) {
			best := slices.MinFunc(own, func(a, b foreseen) int { return a.answer() - b.answer() }).answer()
			engines[best] = append(engines[best], own[0].engine())
		}
		var parts []string
		for answer, names := range engines {
			if len(names) == 0 {
				continue
			}
			if parts = append(parts, answers[answer]+" on "+everyOne(names)); len(parts) == 1 {
				totals[answer]++
			}
		}
		what := same[0].ID
		if len(same[0].Objects) > 0 {
			what += " for " + string(same[0].Objects[0])
		}
		names := each(same, func(f foreseen) string { return f.run.Scenario })
		lines = append(lines, fmt.Sprintf("%s  %s: %s.", list(names), what, strings.Join(parts, "; ")))
	}
	var parts []string
	for answer, total := range totals {
		if total > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", total, answers[answer]))
		}
	}
	return "Predictions: " + everyOne(parts), lines
}

// answer is 0 if it was borne out, 1 if not, and 2 if it was not tested.
func (f foreseen) answer() int {
	switch {
	case f.Confirmed == nil:
		return 2
	case *f.Confirmed:
		return 0
	}
	return 1
}

// subject leaves out the number at the end of a Job's or a Pod's name, which may be the revision.
func (f foreseen) subject() timeline.Ref {
	if len(f.Objects) == 0 {
		return ""
	}
	if first := f.Objects[0]; manifest.RunsToEnd(first) {
		return timeline.Ref(strings.TrimRight(string(first), "0123456789"))
	}
	return f.Objects[0]
}
