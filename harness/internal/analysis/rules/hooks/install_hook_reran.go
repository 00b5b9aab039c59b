package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func installHookReran() rules.Rule {
	return rules.Rule{
		ID: "install-hook-reran", Severity: result.Warning,
		Cause:   "A hook that the chart meant for the first install alone ran again on a later deployment.",
		Engines: "Argo CD, which knows no install or upgrade: pre-install is PreSync and post-install is PostSync, on every sync.",
		Fix:     "make the hook safe to repeat, or make it an ordinary resource, which is applied once and then left alone.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, hook := range e.Where(manifest.Object.IsInstallOnly) {
				// A hook's account and roles are made again with it, to no effect.
				if e.Events.Has(hook.Ref, timeline.Created) && (manifest.RunsToEnd(hook.Ref) || e.Events.Has(hook.Ref, timeline.Changed)) {
					found = append(found, rules.About(hook.Ref).
						Citing(evidence.Having(e.Events.About(hook.Ref), timeline.Created, timeline.Changed, timeline.Logged)).
						Say("%s is a %s hook, and this %s made it again.", evidence.At(hook), rules.HookOf(hook), e.Action).
						Say("Argo CD runs install hooks on every sync; Helm and Flux run them once."))
				}
			}
			return found
		},
	}
}
