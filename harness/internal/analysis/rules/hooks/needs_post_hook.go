package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsPostHook() rules.Rule {
	return rules.Rule{
		ID: "needs-post-hook", Severity: result.Error,
		Cause:   "A pod cannot start without an object that is a post hook, or that one writes. The engine runs post hooks only after the pods are ready.",
		Engines: "Every engine that waits: Helm with --wait, Flux and Argo CD.",
		Fix:     "make the hook an ordinary resource.",
		Refines: []string{"needs-missing-object", rules.Unexplained},
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Deploys() || e.Claim == result.Succeeded {
				return nil
			}
			var found []rules.Finding
			for _, user := range e.Ordinary() {
				for _, ref := range user.Needs {
					reports := e.ReportedMissing(user.Ref, ref)
					if len(reports) == 0 {
						continue
					}
					hook, known := sourceOf(e, ref)
					if !known || e.Order.Phase(hook, e.Action) != manifest.Post || e.Events.Has(hook.Ref, timeline.Created) {
						continue
					}
					f := rules.About(user.Ref, ref).Blocking().Citing(reports[:1]).Say("%s needs %s.", evidence.At(user), ref).WithFix("make %s an ordinary resource.", ref)
					if hook.Ref != ref {
						f.Objects = append(f.Objects, hook.Ref)
						f = f.Say("%s is given that name, and may write it.", hook.Ref).WithFix("%s", plainJobFix(e, hook, ""))
					}
					found = append(found, f.Say("%s is a %s hook, so the engine creates it only after %s is ready.", evidence.At(hook), rules.HookOf(hook), user.Ref))
				}
			}
			return found
		},
	}
}

// sourceOf is the chart's object of that name, or else the only program that is told the name and may write it.
func sourceOf(e evidence.Evidence, ref timeline.Ref) (manifest.Object, bool) {
	if object, inChart := e.Manifest.Find(ref); inChart {
		return object, true
	}
	if writers := e.Manifest.Writers(ref); len(writers) == 1 {
		return writers[0], true
	}
	return manifest.Object{}, false
}
