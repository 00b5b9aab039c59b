package handover

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var handoverRollout = rules.OfChanges(rules.Rule{
	ID: "handover-rollout", Severity: result.Warning,
	Parent:  "needless-rollout",
	Cause:   "A workload's pods were replaced only because another engine took the release over, and renders its pod template differently.",
	Engines: "Any hand-over. Helm 4 and Helm 3 differ in .Capabilities.HelmVersion, Flux adds a digest to .Chart.Version for an OCI source, and Argo CD renders every sync as an install in which lookup finds nothing.",
	Fix:     "keep out of the pod template whatever depends on the engine, or plan the hand-over for a time when the pods may restart.",
}, findRollouts)

func findRollouts(e facts.Step, changes facts.Changes, report rules.Report) {
	if !e.TakesOver() {
		return
	}
	for _, c := range changes.Current {
		template, wasStable := e.HandOver.PodTemplates[manifest.Short(c.Ref)]
		if !wasStable || !e.Order.IsOrdinary(c.New) || !c.Rolls() || e.WasEdited(c.Ref) {
			continue
		}
		fields := c.Changed(facts.PodTemplate)
		switch {
		case changes.Foreseen:
			// An engine that removes no field changes only those that it sets.
			fields = slices.DeleteFunc(slices.Clone(template.ByEngine), func(path string) bool {
				return !manifest.IsWithin(path, "spec.template") || e.HandOver.KeepsFields && c.New.Fields[path] == ""
			})
		case template.ByChart:
			// Beside the chart's own changes, only a rendering tells which are the engine's.
			fields = lists.Common(fields, template.ByEngine)
		}
		if len(fields) > 0 {
			report(explainRollout(e, c.New, fields, template.ByChart))
		}
	}
}

func explainRollout(e facts.Step, workload manifest.Object, fields []string, byChart bool) rules.Finding {
	f := rules.About(workload.Ref).At(workload.Ref, fields[0]).QuotingPaths(fields)
	f = f.Citing(e.EventsOf(workload.Ref, timeline.Changed, timeline.Rolled))
	f = f.Say("The hand-over from %s to %s replaces the pods of %s, because the two differ in %s.",
		e.HandOver.From, e.HandOver.To, facts.At(workload), rules.Few(fields))
	if byChart {
		return f.Say("This %s changes the pod template anyway, but the hand-over would replace them with an unchanged chart too.", e.Action)
	}
	return f.Say("%s would have left them running.", e.HandOver.From)
}
