package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needlessRollout() rules.Rule {
	return rules.Rule{
		ID: "needless-rollout", Severity: result.Warning,
		Cause:   "A workload's pods were replaced although nothing that they run has changed. Its pod template contains a random value, the time or the revision.",
		Engines: "Every engine that renders the chart again. Flux does not do so on a redeploy.",
		Fix:     "remove that value from the pod template, or replace it with a checksum of the configuration.",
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
					f := rules.About(workload.Ref).Citing(e.EventsOf(workload.Ref, timeline.Changed, timeline.Rolled)).QuotingPaths(fields).
						Say("The pods of %s were replaced only because each rendering changes %s.", evidence.At(workload), rules.Few(fields))
					// The value may be a checksum, without which the pods would miss the new configuration.
					if configs := regeneratedConfigs(e, workload); len(configs) > 0 {
						f = f.WithFix("first stop the random values in %s from changing, because the pods read them. Then remove from the pod template whatever still changes.", rules.List(configs))
					}
					found = append(found, f)
				}
			}
			return found
		},
	}
}

// regeneratedConfigs lists the ConfigMaps and Secrets of a workload's pods that this step gave new random values.
func regeneratedConfigs(e evidence.Evidence, workload manifest.Object) []timeline.Ref {
	return e.Where(func(config manifest.Object) bool {
		used := slices.Contains(workload.Needs, config.Ref) || slices.Contains(workload.ReadsAtStart, config.Ref)
		return used && len(evidence.Common(e.ChangedFields(config.Ref), config.Random)) > 0
	}).Refs()
}
