package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var needlessRollout = rules.OfChanges(rules.Rule{
	ID: "needless-rollout", Severity: result.Warning,
	Cause: "A workload's pods were replaced although nothing that they run has changed. " +
		"Its pod template contains a random value, the time or the revision, or a checksum of what lookup finds only after the install.",
	Engines: "Every engine that renders the chart again. Flux does not do so on a redeploy.",
	Fix:     "remove that value from the pod template, or replace it with a checksum of the configuration.",
}, findNeedlessRollouts)

func findNeedlessRollouts(e facts.Step, changes facts.Changes, report rules.Report) {
	for _, c := range changes.Current {
		if !c.Rolls() || !e.Order.IsOrdinary(c.New) {
			continue
		}
		if source, isOnce := checksumOfLookup(changes, c); isOnce {
			report(explainFirstRollout(c, source).Citing(e.EventsOf(c.Ref, timeline.Changed, timeline.Rolled)))
			continue
		}
		fields := c.Redrawn(facts.PodTemplate)
		switch {
		case e.Action == result.Redeploy && !e.WasEdited(c.Ref):
			fields = c.Changed(facts.PodTemplate)
		// A prediction warns whatever else this upgrade changes, since a random value replaces the pods on the next one too.
		case !changes.Foreseen && len(fields) < len(c.Changed(facts.PodTemplate)):
			continue
		}
		if len(fields) > 0 {
			report(explainNeedless(changes, c.New, fields).Citing(e.EventsOf(c.Ref, timeline.Changed, timeline.Rolled)))
		}
	}
}

// checksumOfLookup finds the object that the chart looks up, if only checksums change while nothing that they could cover does.
func checksumOfLookup(changes facts.Changes, c *facts.Change) (source timeline.Ref, found bool) {
	fields := c.Changed(facts.PodTemplate)
	isSteady := len(lists.Common(fields, c.New.Random)) == 0
	if len(fields) == 0 || !isSteady || len(lists.Common(fields, facts.Checksums(c.New))) < len(fields) {
		return "", false
	}
	read := lists.Map(lists.Unique(c.New.Needs, c.New.ReadsAtStart), changes.Of)
	lookedUp, found := lists.First(read, func(config *facts.Change) bool { return config.New.LookedUp && config.Old.Ref != "" })
	hasNewContent := func(other *facts.Change) bool {
		return other.Effect == facts.EffectCreate && other.Old.Ref == "" || len(other.Changed("data.", "stringData.", "binaryData.")) > 0
	}
	if !found || slices.ContainsFunc(read, (*facts.Change).Differs) || slices.ContainsFunc(changes.Current, hasNewContent) {
		return "", false
	}
	return lookedUp.Ref, true
}

func explainFirstRollout(c *facts.Change, source timeline.Ref) rules.Finding {
	field := c.Changed(facts.PodTemplate)[0]
	return rules.About(c.Ref, source).At(c.Ref, field).
		Say("The pods of %s are replaced on the first upgrade, although %s stays the same.", facts.At(c.New), source).
		Say("Its checksum in %s changes, because lookup finds nothing during the install.", field).
		WithFix("take the checksum of the values that the user can set, and not of what lookup finds or the chart draws at random. " +
			"A change to that object by hand then restarts no pod.")
}

func explainNeedless(changes facts.Changes, workload manifest.Object, fields []string) rules.Finding {
	f := rules.About(workload.Ref).At(workload.Ref, fields[0]).QuotingPaths(fields)
	f = f.Say("The pods of %s are replaced even if nothing else has changed, because each rendering changes %s.",
		facts.At(workload), rules.Few(fields))
	// The value may be a checksum, without which the pods would miss the new configuration.
	read := slices.Compact(slices.Sorted(slices.Values(slices.Concat(workload.Needs, workload.ReadsAtStart))))
	regenerated := slices.DeleteFunc(read, func(config timeline.Ref) bool { return len(changes.Of(config).Redrawn("data.")) == 0 })
	if len(regenerated) == 0 {
		return f
	}
	return f.WithFix("first stop the random values in %s from changing, because the pods read them. "+
		"Then remove from the pod template whatever still changes.", rules.List(regenerated))
}

var oldPods = rules.Rule{
	ID: "old-pods", Severity: result.Warning, Outcome: result.OutcomeNotRestarted, Varies: "info if the chart asks for it with OnDelete, a partition or a pause",
	Cause:   "The engine reported success while pods from an earlier template are still running.",
	Engines: "All, if the workload has the strategy OnDelete or a partition, or is paused. Any engine that does not wait, if the new pods never become ready.",
	Fix:     "fix whatever keeps the new pods from becoming ready, and deploy with an engine that waits.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Redeploys() || e.Claim != result.Succeeded {
			return
		}
		for _, object := range e.Ordinary() {
			live, _ := e.Live.Find(object.Ref)
			if live.Workload == nil || live.Workload.Outdated == 0 {
				continue
			}
			f := rules.About(object.Ref).Citing(e.EventsOf(object.Ref, timeline.Changed)).
				Say("%s still runs %d of its pods on an earlier template.", facts.At(object), live.Workload.Outdated)
			switch {
			case live.Workload.IsRollingOut():
			case live.Workload.OnDelete:
				f = sayingOnDelete(f, object)
			case object.Ref.Kind() == "StatefulSet":
				f = f.As(result.Info).Say("Its partition keeps them there.").WithFix("lower spec.updateStrategy.rollingUpdate.partition when you are ready.")
			default:
				f = f.As(result.Info).Say("Its rollout is paused.").WithFix("set spec.paused to false when you are ready.")
			}
			report(f)
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, c := range p.Updates() {
			if c.KeepsPods() && p.Order.IsOrdinary(c.New) && facts.UpdatesOnDelete(c.New) && len(c.Changed(facts.PodTemplate)) > 0 {
				f := rules.About(c.Ref).Say("%s goes on running its pods on an earlier template.", facts.At(c.New))
				report(sayingOnDelete(f, c.New))
			}
		}
	},
}

func sayingOnDelete(f rules.Finding, workload manifest.Object) rules.Finding {
	return f.As(result.Info).At(workload.Ref, "spec.updateStrategy.type").
		Say("Its strategy is OnDelete, so no engine replaces them.").WithFix("delete each pod when you are ready, or use RollingUpdate.")
}
