package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needlessRollout() Rule {
	return Rule{
		ID: "needless-rollout", Severity: result.Warning,
		Cause:   "A workload's pods were replaced though nothing that they run has changed: its template holds a random value, the time or the revision.",
		Engines: "Every engine that renders again. Flux does not on a redeploy.",
		Fix:     "take that value out of the pod template, or put a checksum of the configuration in its place.",
		find: func(e Evidence) []finding {
			if !e.redeploys() {
				return nil
			}
			var found []finding
			for _, workload := range e.ordinary() {
				fields := e.changedTemplate(workload.Ref)
				edited := slices.ContainsFunc(e.Edits, func(edit state.Edit) bool { return edit.Object == workload.Ref })
				needless := e.Action == result.Redeploy && !edited || len(common(fields, workload.Random)) == len(fields)
				if len(fields) > 0 && needless && e.Events.Has(workload.Ref, timeline.Rolled) {
					found = append(found, about(workload.Ref).citing(e.eventsOf(workload.Ref, timeline.Changed, timeline.Rolled)).
						say("%s rolled only because each rendering changes %s.", at(workload), few(fields)))
				}
			}
			return found
		},
	}
}
