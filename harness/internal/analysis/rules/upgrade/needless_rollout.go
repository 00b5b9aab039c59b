package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needlessRollout() rules.Rule {
	return rules.Rule{
		ID: "needless-rollout", Severity: result.Warning,
		Cause:   "A workload's pods were replaced although nothing that they run has changed. Its pod template contains a random value, the time or the revision.",
		Engines: "Every engine that renders the chart again. Flux does not do so on a redeploy.",
		Fix:     "remove that value from the pod template, or replace it with a checksum of the configuration.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, workload := range e.Ordinary() {
				fields := changedTemplate(e, workload.Ref)
				edited := slices.ContainsFunc(e.Edits, func(edit state.Edit) bool { return edit.Object == workload.Ref })
				needless := e.Action == result.Redeploy && !edited || len(facts.Common(fields, workload.Random)) == len(fields)
				if len(fields) > 0 && needless && e.Events.Has(workload.Ref, timeline.Rolled) {
					f := explainNeedless(workload, fields, regeneratedConfigs(e, workload))
					found = append(found, f.Citing(e.EventsOf(workload.Ref, timeline.Changed, timeline.Rolled)))
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			updates := p.Updates()
			isRedrawn := map[timeline.Ref]bool{}
			for _, u := range updates {
				isRedrawn[u.New.Ref] = len(redrawn(p, u, "data.")) > 0
			}
			for _, u := range updates {
				if !rollsPods(p, u) {
					continue
				}
				// Whatever else an upgrade changes, a random value replaces the pods on the next one too.
				fields := redrawn(p, u, podTemplate)
				if p.Action == result.Redeploy {
					fields = p.Changes(u, podTemplate)
				}
				if len(fields) > 0 {
					configs := slices.DeleteFunc(slices.Concat(u.New.Needs, u.New.ReadsAtStart), func(ref timeline.Ref) bool { return !isRedrawn[ref] })
					found = append(found, explainNeedless(u.New, fields, slices.Compact(slices.Sorted(slices.Values(configs)))))
				}
			}
			return found
		},
	}
}

const podTemplate = "spec.template."

// rollsPods reports whether a change to the pod template of an object would replace running pods.
func rollsPods(p facts.Prediction, u facts.Update) bool {
	return keepsPods(p, u) && u.New.Fields[updateStrategy] != "OnDelete" && u.New.Fields["spec.paused"] != "true" && u.New.Ref.Kind() != "ReplicaSet"
}

// keepsPods reports whether an object is a workload that has pods before and after the step.
func keepsPods(p facts.Prediction, u facts.Update) bool {
	return manifest.IsWorkload(u.New.Ref) && p.Order.IsOrdinary(u.New) && u.Old.Fields["spec.replicas"] != "0" && u.New.Fields["spec.replicas"] != "0"
}

func explainNeedless(workload manifest.Object, fields []string, regenerated []timeline.Ref) rules.Finding {
	f := rules.About(workload.Ref).At(workload.Ref, fields[0]).QuotingPaths(fields).
		Say("The pods of %s are replaced even if nothing else has changed, because each rendering changes %s.", facts.At(workload), rules.Few(fields))
	// The value may be a checksum, without which the pods would miss the new configuration.
	if len(regenerated) > 0 {
		f = f.WithFix("first stop the random values in %s from changing, because the pods read them. Then remove from the pod template whatever still changes.", rules.List(regenerated))
	}
	return f
}

// regeneratedConfigs lists the ConfigMaps and Secrets of a workload's pods that this step gave new random values.
func regeneratedConfigs(e facts.Step, workload manifest.Object) []timeline.Ref {
	return e.Where(func(config manifest.Object) bool {
		used := slices.Contains(workload.Needs, config.Ref) || slices.Contains(workload.ReadsAtStart, config.Ref)
		return used && len(facts.Common(e.ChangedFields(config.Ref), config.Random)) > 0
	}).Refs()
}
