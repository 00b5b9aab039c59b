package hooks

import (
	"maps"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var hookSkipped = rules.Rule{
	ID: "hook-skipped", Severity: result.Warning,
	Cause:   "The engine reported success without running a hook that Helm runs for this action.",
	Engines: "Argo CD skips rollback hooks, and pre-delete hooks before 3.3. Its automated sync ignores a change to hooks alone. Flux skips rollback hooks, except when it remediates.",
	Fix:     "do not let the release depend on that hook, or do its work in a way that every engine runs.",
	Find: func(e facts.Step, report rules.Report) {
		// With nothing changed, an engine may rightly do nothing. A live release does not show whether hooks were turned off.
		if e.Claim != result.Succeeded || e.Action == result.Redeploy || e.Record != nil {
			return
		}
		for _, hook := range e.Manifest {
			if isDue(e, hook) && hook.Ref.Name() != "" && len(e.EventsOf(hook.Ref, timeline.Created)) == 0 {
				report(explainSkip(e, hook, "did").Citing(facts.Having(e.Events, timeline.Claimed)))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if p.Action == result.Redeploy || p.Action == result.Test {
			return
		}
		s, before := p.Schedule(), p.Previous.ByRef()
		for _, hook := range p.Manifest {
			unchanged := s.Idle && maps.Equal(before[hook.Ref].Fields, hook.Fields)
			if isDue(p.Step, hook) && !s.Makes(hook) && !unchanged {
				report(explainSkip(p.Step, hook, "does"))
			}
		}
	},
}

// isDue holds for a Job or a Pod that its author meant this action to run: by Argo CD's annotation where that counts, else by Helm's.
func isDue(e facts.Step, o manifest.Object) bool {
	order := lifecycle.HelmOrder()
	if len(o.ArgoHooks) > 0 {
		order = e.Order
		order.SkipsPreDelete, order.UpgradesToRollBack = false, false
	}
	return manifest.RunsToEnd(o.Ref) && order.IsHook(o) && order.Phase(o, e.Action) != lifecycle.Never
}

func explainSkip(e facts.Step, hook manifest.Object, does string) rules.Finding {
	f := aboutHook(e, hook).Say("%s, but this %s %s not run it.", isAHook(hook), e.Action, does)
	switch {
	case e.Order.IgnoresHooks:
		return f.Say("This engine knows no hooks.")
	case e.Action == result.Rollback:
		return f.Say("This engine rolls back by deploying the earlier chart again, so it runs upgrade hooks and not rollback hooks.").
			WithFix("do that work in an upgrade hook that is safe in both directions. " +
				"Argo CD runs that on a first install too, so add the matching install event.")
	case e.Action == result.Uninstall && e.Order.SkipsPreDelete:
		return f.Say("Before 3.3, Argo CD never runs a pre-delete hook. " +
			"It runs a post-delete hook only if the annotation lists no other event.").
			WithFix("use Argo CD 3.3 or later. A hook that is only post-delete also runs, but by then the ordinary resources are gone.")
	case e.Action == result.Upgrade && e.Order.Compares:
		return f.Say("Hooks do not count toward Argo CD's sync status, so changing only a hook does not start an automated sync.").
			WithFix("put a checksum of the hook in an ordinary resource, so that changing the hook puts the Application out of sync.")
	}
	return f
}
