package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func hookOutOfTurn() rules.Rule {
	return rules.Rule{
		ID: "hook-out-of-turn", Severity: result.Warning,
		Cause:   "A hook ran at a point where Helm would not run it.",
		Engines: "Argo CD runs upgrade hooks on a first install, and its own hook annotation overrides Helm's. Flux and Argo CD run upgrade hooks on a rollback.",
		Fix:     "make the hook safe to run at that point too, or make its Helm and Argo CD annotations agree.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Deploys() {
				return nil
			}
			var found []rules.Finding
			for _, hook := range e.Where(func(o manifest.Object) bool { return len(o.HelmHooks) > 0 && manifest.RunsToEnd(o.Ref) }) {
				created := e.EventsOf(hook.Ref, timeline.Created)
				helms, own := manifest.HelmOrder().Phase(hook, e.Action), e.Order.Phase(hook, e.Action)
				forUpgrades := manifest.HelmOrder().Phase(hook, result.Upgrade) != manifest.Never
				switch f := rules.About(hook.Ref).Citing(created); {
				case len(created) == 0:
				case helms == manifest.Never && forUpgrades && (len(hook.ArgoHooks) == 0 || !e.Order.ReadsArgoHooks):
					found = append(found, f.Say("%s is a %s hook, but this %s ran it.", evidence.At(hook), rules.HookOf(hook), e.Action))
				case helms != manifest.Never && helms != own:
					found = append(found, f.Say("%s is a %s hook for Helm and a %s hook for Argo CD, so the two run it at different points.",
						evidence.At(hook), rules.HookOf(hook), rules.List(hook.ArgoHooks)).WithFix("make the two annotations agree, or keep only Helm's, which Argo CD also reads."))
				}
			}
			return found
		},
	}
}
