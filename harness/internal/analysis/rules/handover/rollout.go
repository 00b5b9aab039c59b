package handover

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func handoverRollout() rules.Rule {
	return rules.Rule{
		ID: "handover-rollout", Severity: result.Warning,
		Cause:   "A workload's pods were replaced only because another engine took the release over, and renders its pod template differently.",
		Engines: "Any hand-over. Helm 4 and Helm 3 differ in .Capabilities.HelmVersion, Flux adds a digest to .Chart.Version for an OCI source, and Argo CD renders every sync as an install in which lookup finds nothing.",
		Fix:     "keep out of the pod template whatever depends on the engine, or plan the hand-over for a time when the pods may restart.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, workload := range stableWorkloads(e) {
				fields := e.ChangedFields(workload.Ref)
				// Beside the chart's own changes, only a rendering tells which are the engine's.
				if change := e.HandOver.PodTemplates[manifest.Short(workload.Ref)]; change.ByChart {
					fields = facts.Common(fields, change.ByEngine)
				}
				f, changed := rollout(e, workload, fields)
				if changed && !e.WasEdited(workload.Ref) && e.Events.Has(workload.Ref, timeline.Rolled) {
					found = append(found, f.Citing(e.EventsOf(workload.Ref, timeline.Changed, timeline.Rolled)))
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) []rules.Finding {
			var found []rules.Finding
			for _, workload := range stableWorkloads(p.Step) {
				// An engine that removes no field changes only those that it sets.
				fields := slices.DeleteFunc(slices.Clone(p.HandOver.PodTemplates[manifest.Short(workload.Ref)].ByEngine), func(path string) bool {
					return p.HandOver.KeepsFields && workload.Fields[path] == ""
				})
				if f, changed := rollout(p.Step, workload, fields); changed && p.Changes().Of(workload.Ref).RollsPods() {
					found = append(found, f)
				}
			}
			return found
		},
	}
}

// stableWorkloads lists those whose pods the former engine leaves alone on a redeploy.
func stableWorkloads(e facts.Step) manifest.Manifest {
	if !e.TakesOver() || !e.Redeploys() {
		return nil
	}
	return slices.DeleteFunc(e.Ordinary(), func(o manifest.Object) bool {
		_, stable := e.HandOver.PodTemplates[manifest.Short(o.Ref)]
		return !stable
	})
}

func rollout(e facts.Step, workload manifest.Object, fields []string) (f rules.Finding, changed bool) {
	fields = slices.DeleteFunc(fields, func(path string) bool { return !manifest.IsWithin(path, "spec.template") })
	if len(fields) == 0 {
		return f, false
	}
	h := e.HandOver
	f = rules.About(workload.Ref).At(workload.Ref, fields[0]).QuotingPaths(fields).
		Say("The hand-over from %s to %s replaces the pods of %s, because the two differ in %s.", h.From, h.To, facts.At(workload), rules.Few(fields))
	if h.PodTemplates[manifest.Short(workload.Ref)].ByChart {
		return f.Say("This %s changes the pod template anyway, but the hand-over would replace them with an unchanged chart too.", e.Action), true
	}
	return f.Say("%s would have left them running.", h.From), true
}
