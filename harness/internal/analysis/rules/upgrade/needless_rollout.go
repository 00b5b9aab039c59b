package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needlessRollout() rules.Rule {
	return rules.Rule{
		ID: "needless-rollout", Severity: result.Warning,
		Cause:   "A workload's pods were replaced though nothing that they run has changed: its template holds a random value, the time or the revision.",
		Engines: "Every engine that renders again. Flux does not on a redeploy.",
		Fix:     "take that value out of the pod template, or put a checksum of the configuration in its place.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, workload := range e.Ordinary() {
				fields := changedTemplate(e, workload.Ref)
				edited := slices.ContainsFunc(e.Edits, func(edit state.Edit) bool { return edit.Object == workload.Ref })
				needless := e.Action == result.Redeploy && !edited || len(evidence.Common(fields, workload.Random)) == len(fields)
				if len(fields) > 0 && needless && e.Events.Has(workload.Ref, timeline.Rolled) {
					found = append(found, rules.About(workload.Ref).Citing(e.EventsOf(workload.Ref, timeline.Changed, timeline.Rolled)).
						Say("%s rolled only because each rendering changes %s.", evidence.At(workload), rules.Few(fields)))
				}
			}
			return found
		},
	}
}
