package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func installHookReran() Rule {
	return Rule{
		ID: "install-hook-reran", Severity: result.Warning,
		Cause:   "A hook that the chart meant for the first install alone ran again on a later deployment.",
		Engines: "Argo CD, which knows no install or upgrade: pre-install is PreSync and post-install is PostSync, on every sync.",
		Fix:     "make the hook safe to repeat, or make it an ordinary resource, which is applied once and then left alone.",
		find: func(e Evidence) []finding {
			if !e.redeploys() {
				return nil
			}
			var found []finding
			for _, hook := range e.where(installOnly) {
				// A hook's account and roles are made again with it, to no effect.
				if e.Events.Has(hook.Ref, timeline.Created) && (manifest.RunsToEnd(hook.Ref) || e.Events.Has(hook.Ref, timeline.Changed)) {
					found = append(found, about(hook.Ref).
						citing(having(e.Events.About(hook.Ref), timeline.Created, timeline.Changed, timeline.Logged)).
						say("%s is a %s hook, and this %s made it again.", at(hook), hookOf(hook), e.Action).
						say("Argo CD runs install hooks on every sync; Helm and Flux run them once."))
				}
			}
			return found
		},
	}
}

// installOnly leaves out a hook with Argo CD's own annotation, whose author chose when it runs there.
func installOnly(o manifest.Object) bool {
	has := func(events ...string) bool {
		return slices.ContainsFunc(events, func(event string) bool { return slices.Contains(o.HelmHooks, event) })
	}
	return len(o.ArgoHooks) == 0 && has("pre-install", "post-install") && !has("pre-upgrade", "post-upgrade")
}
