package handover

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func handoverRollout() rules.Rule {
	return rules.Rule{
		ID: "handover-rollout", Severity: result.Warning, Refines: []string{"needless-rollout"},
		Cause:   "A workload's pods were replaced only because another engine took the release over, and renders its pod template differently.",
		Engines: "Any hand-over. Helm 4 and Helm 3 differ in .Capabilities.HelmVersion and in null values, Flux adds a digest to .Chart.Version for an OCI source, and Argo CD renders every sync as an install.",
		Fix:     "keep out of the pod template whatever depends on the engine, or plan the hand-over for a time when the pods may restart.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, workload := range otherwiseUnchanged(e) {
				edited := slices.ContainsFunc(e.Edits, func(edit state.Edit) bool { return edit.Object == workload.Ref })
				if f, changed := rollout(e, workload, e.ChangedFields(workload.Ref)); changed && !edited && e.Events.Has(workload.Ref, timeline.Rolled) {
					found = append(found, f.Citing(e.EventsOf(workload.Ref, timeline.Changed, timeline.Rolled)))
				}
			}
			return found
		},
		Predict: func(p evidence.Prediction) []rules.Finding {
			var found []rules.Finding
			previous := p.Previous.ByRef()
			for _, workload := range otherwiseUnchanged(p.Evidence) {
				before, existed := previous[workload.Ref]
				// An engine that removes no field changes only those that it sets.
				fields := slices.DeleteFunc(workload.Fields.Differences(before.Fields), func(path string) bool {
					return p.HandOver.KeepsFields && workload.Fields[path] == ""
				})
				if f, changed := rollout(p.Evidence, workload, fields); changed && existed && workload.Fields["spec.updateStrategy.type"] != "OnDelete" {
					found = append(found, f)
				}
			}
			return found
		},
	}
}

// otherwiseUnchanged lists the workloads whose pods the former engine would have left alone in this step.
func otherwiseUnchanged(e evidence.Evidence) manifest.Manifest {
	if !e.TakesOver() || !e.Redeploys() {
		return nil
	}
	return slices.DeleteFunc(e.Ordinary(), func(o manifest.Object) bool {
		intended, known := e.HandOver.Intended[manifest.Short(o.Ref)]
		return !known || len(intended) > 0
	})
}

func rollout(e evidence.Evidence, workload manifest.Object, fields []string) (f rules.Finding, changed bool) {
	if fields = slices.DeleteFunc(fields, func(path string) bool { return !inPodTemplate(path) }); len(fields) == 0 {
		return f, false
	}
	return rules.About(workload.Ref).At(workload.Ref, fields[0]).QuotingPaths(fields).
		Say("The hand-over from %s to %s replaces the pods of %s, because the two differ in %s.", e.HandOver.From, e.HandOver.To, evidence.At(workload), rules.Few(fields)).
		Say("%s would have left them running.", e.HandOver.From), true
}
