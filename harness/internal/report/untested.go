package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// emptyWord takes the place of "ok" for a step that had nothing to test.
const emptyWord = "empty"

// whyEmpty says why a step that succeeded had nothing to test. It is empty for any other step.
func whyEmpty(step result.Step) string {
	isTestHook := func(e timeline.Event) bool { return strings.Contains(strings.ToLower(e.Hook), "test") }
	isDeletion := func(e timeline.Event) bool { return e.Verb == timeline.Deleted }
	switch {
	case step.Status != result.Judged || step.Claim != result.Succeeded || step.Reality == result.Unhealthy:
	case step.Action == result.Test && !slices.ContainsFunc(step.Timeline, isTestHook):
		return "the chart has no test hook"
	case len(step.Rendered) > 0:
	case step.Action == result.Uninstall || !slices.ContainsFunc(step.Timeline, isDeletion): // else it removed what the release had
		return "the chart renders no objects with these values"
	}
	return ""
}

// Notes gives the report's own, and says which steps and hooks passed without testing anything.
func Notes(report *result.Report) []string {
	notes := slices.Clone(report.Notes)
	if report.Kind == result.DiagnoseReport {
		return notes
	}
	for _, runs := range lists.Group(report.Runs, untitled) {
		var standIns []string
		for _, c := range cellsOf(runs) {
			if why := whyEmpty(c.step); why != "" {
				notes = append(notes, fmt.Sprintf("%s: there was nothing to test, because %s.", untitled(runs[0]), why))
			}
			if c.step.Note != "" {
				notes = append(notes, c.step.Note+".")
			}
			if c.run.StandIn {
				standIns = append(standIns, hooksThatRan(c.step)...)
			}
		}
		if slices.Sort(standIns); len(standIns) > 0 {
			notes = append(notes, fmt.Sprintf("%s: these hooks ran only as stand-ins, which succeed at once, so their work was not tested: %s.",
				untitled(runs[0]), strings.Join(slices.Compact(standIns), ", ")))
		}
	}
	return lists.Unique(notes)
}

func hooksThatRan(step result.Step) (hooks []string) {
	for _, event := range step.Timeline {
		if event.Verb == timeline.Created && event.Hook != "" && event.Owner == "" && manifest.RunsToEnd(event.Object) && event.Object != lifecycle.Gate {
			hooks = append(hooks, string(event.Object))
		}
	}
	return hooks
}
