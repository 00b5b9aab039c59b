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
	Fix:     "make the hook safe to run at that point too, or make its Helm and Argo CD annotations agree.",
	Find: func(e facts.Step) (found []rules.Finding) {
		if !e.Deploys() {
			return nil
		}
		for _, hook := range e.Where(isHelmJob) {
			created := e.EventsOf(hook.Ref, timeline.Created)
			if f, differs := explainTurn(e, hook, e.Order.Phase(hook, e.Action), "ran"); differs && len(created) > 0 {
				found = append(found, f.Citing(created))
			}
		}
		return found
	},
	Predict: func(p facts.Prediction) (found []rules.Finding) {
		// A chart with no rollback hook does not count on a rollback being different from an upgrade.
		forRollbacks := func(o manifest.Object) bool {
			return isHelmJob(o) && lifecycle.HelmOrder().Phase(o, result.Rollback) != lifecycle.Never
		}
		if !p.Deploys() || p.Action == result.Rollback && !slices.ContainsFunc(p.Manifest, forRollbacks) {
			return nil
		}
		for _, turn := range p.Schedule().FirstTurns() {
			if f, differs := explainTurn(p.Step, turn.Object, turn.Phase, "runs"); differs && isHelmJob(turn.Object) {
				found = append(found, f)
			}
		}
		return found
	},
}

func isHelmJob(o manifest.Object) bool { return len(o.HelmHooks) > 0 && manifest.RunsToEnd(o.Ref) }

// explainTurn compares the first phase in which the engine makes a hook with Helm's.
func explainTurn(e facts.Step, hook manifest.Object, own lifecycle.Phase, runs string) (rules.Finding, bool) {
	f, helms := aboutHook(e, hook), lifecycle.HelmOrder().Phase(hook, e.Action)
	forUpgrades := lifecycle.HelmOrder().Phase(hook, result.Upgrade) != lifecycle.Never
	byArgo := len(hook.ArgoHooks) > 0 && e.Order.ReadsArgoHooks
	switch {
	case helms == lifecycle.Never && forUpgrades && !byArgo:
		f = f.Say("%s, but this %s %s it.", isAHook(hook), e.Action, runs)
		return sayFirstSync(e, f, hook), true
	case helms == lifecycle.Never, helms == own:
		return f, false
	case byArgo:
		f = f.Say("%s for Helm and a %s hook for Argo CD, so the two run it at different points.",
			isAHook(hook), rules.List(hook.ArgoHooks))
		return f.WithFix("make the two annotations agree, or keep only Helm's, which Argo CD also reads."), true
	case e.Order.IgnoresHooks:
		f = f.Say("%s, but this engine knows no hooks, and creates it along with the ordinary resources.", isAHook(hook))
		return f.WithFix("make the hook safe to run at that point too."), true
	}
	f = f.Say("%s. Argo CD does not tell an install from an upgrade, so this %s %s it both before and after the ordinary resources.",
		isAHook(hook), e.Action, runs)
	return f.WithFix("make the hook safe to run at both points, or choose one for Argo CD with the annotation %s.", manifest.ArgoHook), true
}
