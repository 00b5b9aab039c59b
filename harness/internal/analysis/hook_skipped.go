package analysis

import (
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func hookSkipped() Rule {
	return Rule{
		ID: "hook-skipped", Severity: result.Warning,
		Cause:   "The engine reported success without running a hook that Helm runs for this action.",
		Engines: "Argo CD: pre-delete hooks before 3.3, rollback hooks, and with automated sync a change to hooks alone. Flux: rollback hooks, except when it remediates.",
		Fix:     "do not let the release depend on that hook, or do its work in a way that every engine runs.",
		find: func(e Evidence) []finding {
			// With nothing changed, an engine may rightly do nothing.
			if e.Claim != result.Succeeded || e.Action == result.Redeploy {
				return nil
			}
			var found []finding
			for _, hook := range e.where(func(o manifest.Object) bool { return manifest.RunsToEnd(o.Ref) && o.Ref.Name() != "" && e.isDue(o) }) {
				if !e.Events.Has(hook.Ref, timeline.Created) {
					f := about(hook.Ref).citing(having(e.Events, timeline.Claimed)).say("%s is a %s hook, and this %s did not run it.", at(hook), hookOf(hook), e.Action)
					found = append(found, e.explainSkip(f))
				}
			}
			return found
		},
	}
}

// isDue holds for a hook that its author meant this action to run: by Argo CD's annotation where that counts, else by Helm's.
func (e Evidence) isDue(o manifest.Object) bool {
	order := manifest.HelmOrder()
	if len(o.ArgoHooks) > 0 {
		order = e.Order
	}
	return order.IsHook(o) && order.Phase(o, e.Action) != manifest.Never
}

func (e Evidence) explainSkip(f finding) finding {
	switch {
	case e.Action == result.Rollback:
		return f.say("This engine goes back by deploying the earlier chart again, which is no rollback to its hooks.").
			fix("do that work in an upgrade hook that is safe in both directions.")
	case e.Action == result.Uninstall && e.Order.Syncs:
		return f.say("Before 3.3, Argo CD runs no pre-delete hook, and a post-delete hook only if that is its one event.").
			fix("use Argo CD 3.3 or later, or do the work in a post-delete hook.")
	case e.Action == result.Upgrade && e.Order.Syncs:
		return f.say("Hooks do not count toward Argo CD's sync status, so a change to them alone starts no automated sync.").
			fix("put a checksum of the hook in an ordinary resource, so that the Application goes out of sync with it.")
	}
	return f
}
