package hooks

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var hookOutOfTurn = rules.Rule{
	ID: "hook-out-of-turn", Severity: result.Warning,
	Cause:   "A hook ran at a point where Helm would not run it.",
	Engines: "Argo CD runs upgrade hooks on a first install, and its own hook annotation overrides Helm's. Flux and Argo CD run upgrade hooks on a rollback.",
	Fix:     "make the hook safe to run at that point too, and add that event to its annotation. Or make its Helm and Argo CD annotations agree.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Deploys() {
			return
		}
		for _, hook := range e.Where(isHelmJob) {
			if created := e.EventsOf(hook.Ref, timeline.Created); len(created) > 0 {
				turn := facts.Turn{Object: hook, Phase: e.Order.Phase(hook, e.Action)}
				compareTurn(e, aboutHook(e, hook).Citing(created), turn, "ran", report)
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		// A chart with no rollback hook does not count on a rollback being different from an upgrade.
		forRollbacks := func(o manifest.Object) bool {
			return isHelmJob(o) && lifecycle.HelmOrder().Phase(o, result.Rollback) != lifecycle.Never
		}
		if !p.Deploys() || p.Action == result.Rollback && !slices.ContainsFunc(p.Manifest, forRollbacks) {
			return
		}
		for _, turn := range p.Schedule().FirstTurns() {
			if isHelmJob(turn.Object) {
				compareTurn(p.Step, aboutHook(p.Step, turn.Object), turn, "runs", report)
			}
		}
	},
}

func isHelmJob(o manifest.Object) bool { return len(o.HelmHooks) > 0 && manifest.RunsToEnd(o.Ref) }

// compareTurn compares the first phase in which the engine makes a hook with Helm's.
func compareTurn(e facts.Step, f rules.Finding, turn facts.Turn, runs string, report rules.Report) {
	hook, helms := turn.Object, lifecycle.HelmOrder().Phase(turn.Object, e.Action)
	forUpgrades := lifecycle.HelmOrder().Phase(hook, result.Upgrade) != lifecycle.Never
	byArgo := len(hook.ArgoHooks) > 0 && e.Order.ReadsArgoHooks
	switch {
	case helms == lifecycle.Never && forUpgrades && !byArgo:
		f = f.Say("%s, but this %s %s it.", isAHook(hook), e.Action, runs)
		report(sayFirstSync(e, f, hook))
	case helms == lifecycle.Never, helms == turn.Phase:
	case byArgo:
		f = f.Say("%s for Helm and a %s hook for Argo CD, so the two run it at different points.",
			isAHook(hook), rules.List(hook.ArgoHooks))
		report(f.WithFix("make the two annotations agree, or keep only Helm's, which Argo CD also reads."))
	case e.Order.IgnoresHooks:
		f = f.Say("%s, but this engine knows no hooks, and creates it along with the ordinary resources.", isAHook(hook))
		report(f.WithFix("make the hook safe to run at that point too."))
	default:
		f = f.Say("%s. Argo CD does not tell an install from an upgrade, so this %s %s it both before and after the ordinary resources.",
			isAHook(hook), e.Action, runs)
		report(f.WithFix("make the hook safe to run at both points, or choose one for Argo CD with the annotation %s.", manifest.ArgoHook))
	}
}
