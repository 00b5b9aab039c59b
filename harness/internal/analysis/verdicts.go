package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var falseSuccess = rules.Rule{
	ID: "false-success", Severity: result.Error, OfPrograms: true, Varies: "a predicted warning for a strategy that allows it, and info for OnDelete",
	Cause:   "The engine reported success, and the release is not healthy. A live release gets it only if it has not worked since that deployment.",
	Engines: "Any engine told not to wait. Helm 3 and flux+legacy when maxUnavailable covers every replica; Helm without --wait-for-jobs when a plain Job fails.",
	Fix:     "fix the cause that the other findings name. Then deploy with an engine or an option that waits for it.",
	Find: func(e facts.Step, report rules.Report) {
		if e.Claim != result.Succeeded || Reality(e) != result.Unhealthy || inconclusive(e) {
			return
		}
		problems, reported := e.HealthProblems(), "reported"
		if e.Record != nil {
			reported = "reports"
		}
		if len(problems) == 0 {
			report(aboutRestless(e).
				Say("The engine %s success, but the release's pods never stayed healthy for %d s.", reported, facts.Settle))
			return
		}
		problems = slices.DeleteFunc(problems, func(p facts.HealthProblem) bool { return e.BrokeLater(p.Object) })
		if len(problems) == 0 {
			return
		}
		var f rules.Finding
		for _, unhealthy := range problems {
			f.Objects = append(f.Objects, unhealthy.Object)
			f = f.Say("The engine %s success, but %s %s.", reported, e.At(unhealthy.Object), unhealthy.Problem)
			object, _ := e.Rendered(unhealthy.Object)
			if facts.MayAllBeUnavailable(object) && !unhealthy.Final && wasNeverAwaited(e, object.Ref) {
				f = f.At(object.Ref, maxUnavailable).Say(asksForNoPod).WithFix("%s; then fix the cause that the other findings name.", waitForAPod)
			}
		}
		report(f.Citing(e.Cited(f.Objects, timeline.Failed, timeline.Restarted, timeline.Waiting, timeline.Warned)))
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, workload := range p.Applied() {
			hasPods := manifest.IsWorkload(workload.Ref) && facts.ReplicasOf(workload) != 0
			if hasPods && p.Order.IsOrdinary(workload) && !p.StaysUnready(workload.Ref) {
				foreseeFalseSuccess(p.Semantics.Wait, workload, report)
			}
		}
	},
}

const (
	maxUnavailable = "spec.strategy.rollingUpdate.maxUnavailable"
	asksForNoPod   = "Its maxUnavailable covers every replica, so the wait of Helm 3, and of Flux up to 2.7, asks for no ready pod."
	waitForAPod    = "set maxUnavailable: 0, so that every engine waits for a ready pod"
)

// wasNeverAwaited leaves out a workload that was ready, and has broken since.
func wasNeverAwaited(e facts.Step, workload timeline.Ref) bool {
	if e.Record != nil {
		return !e.Order.JudgesHealth && !e.HistoryOf(workload).Has(workload, timeline.Unready)
	}
	return e.WatchedFrom == 0
}

// foreseeFalseSuccess finds a strategy under which a wait asks for no ready pod. No default is one:
// 25% of a Deployment rounds down, and a DaemonSet's 1 covers every pod only in a cluster of one node.
func foreseeFalseSuccess(wait lifecycle.Wait, workload manifest.Object, report rules.Report) {
	kind, fields := workload.Ref.Kind(), workload.Fields
	const daemonsUnavailable, updateStrategy = "spec.updateStrategy.rollingUpdate.maxUnavailable", "spec.updateStrategy.type"
	f := rules.About(workload.Ref).As(result.Warning).Say("This engine would report success even if no pod of %s ever became ready.", facts.At(workload))
	switch legacy, noSurge := wait == lifecycle.LegacyWait, fields["spec.strategy.rollingUpdate.maxSurge"]; {
	case facts.UpdatesOnDelete(workload) && (legacy || wait == lifecycle.StatusWait && kind == "StatefulSet"):
		report(f.As(result.Info).At(workload.Ref, updateStrategy).Say("Its strategy is OnDelete, for which this engine does not wait.").
			WithFix("check its pods yourself after a deployment, or use RollingUpdate."))
	case !legacy:
	case kind == "DaemonSet" && fields[daemonsUnavailable] == "100%":
		report(f.At(workload.Ref, daemonsUnavailable).Say(asksForNoPod).
			WithFix("lower maxUnavailable, so that every engine waits for a ready pod."))
	case facts.MayAllBeUnavailable(workload):
		report(f.At(workload.Ref, maxUnavailable).Say(asksForNoPod).
			WithFix("%s. If the old pod has to stop first, use the strategy Recreate, for which they wait too.", waitForAPod))
	case (noSurge == "0" || noSurge == "0%") && facts.ReplicasOf(workload) == 1:
		f = f.At(workload.Ref, "spec.strategy.rollingUpdate.maxSurge").
			Say("With maxSurge: 0, a maxUnavailable that rounds down to 0 counts as 1.").Say(asksForNoPod)
		report(f.WithFix("use the strategy Recreate, which also stops the old pod first, and for which every engine waits."))
	}
}

// aboutRestless starts a finding about the workload that was last seen to stumble.
func aboutRestless(e facts.Step) rules.Finding {
	stumbles := facts.Having(e.Events, timeline.Restarted, timeline.Unready, timeline.Waiting)
	if len(stumbles) == 0 {
		return rules.About()
	}
	return rules.About(stumbles[len(stumbles)-1].Subject()).Citing(stumbles)
}

var falseFailure = rules.Rule{
	ID: "false-failure", Severity: result.Warning,
	Cause:   "The engine failed or is still waiting, though the new release is in place and healthy.",
	Engines: "Any engine that waits for more than pods, such as an address or a custom resource's condition.",
	Fix:     "see the other findings, which say what the engine waits for.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Deploys() || !e.Refused() || !inPlace(e) || Reality(e) != result.Healthy || inconclusive(e) {
			return
		}
		blocking := lists.Filter(causes(e), func(cause rules.Finding) bool { return cause.Blocks })
		awaited := lists.Map(blocking, func(cause rules.Finding) timeline.Ref { return cause.Objects[0] })
		f := rules.About(awaited...).Quoting(e.Message)
		report(f.Say("The engine's claim is %s, but the release is in place and its pods are healthy.", e.Claim))
	},
}

// inPlace holds if the engine has done all that this step asks. Health alone may be the previous release's.
func inPlace(e facts.Step) bool {
	behind := func(o manifest.Object) bool {
		if e.Order.IsHook(o) {
			return e.Order.Phase(o, e.Action) != lifecycle.Never && !e.Events.Has(o.Ref, timeline.Created)
		}
		live, _ := e.Live.Find(o.Ref)
		unmet := e.Drifted[o.Ref]
		isStale := !o.FromCRDs && len(lists.Common(unmet, o.Random)) < len(unmet)
		return isStale || live.Workload != nil && live.Workload.Outdated > 0
	}
	return !e.Undone && !e.TurnedAway() && !slices.ContainsFunc(e.Manifest, behind)
}
