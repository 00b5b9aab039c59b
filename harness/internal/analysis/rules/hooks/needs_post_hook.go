package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsPostHook() rules.Rule {
	return rules.Rule{
		ID: "needs-post-hook", Severity: result.Error, CuredBy: rules.APIWrite,
		Varies:  "a predicted warning if the hook only may write the object",
		Cause:   "A pod cannot start without an object that is a post hook, or that one writes. The engine runs post hooks only after the pods are ready.",
		Engines: "Every engine that waits: Helm with --wait, Flux and Argo CD.",
		Fix:     "make the hook an ordinary resource.",
		Find: func(e facts.Step) []rules.Finding {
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
					if !known || e.Order.Phase(hook, e.Action) != lifecycle.Post || e.Events.Has(hook.Ref, timeline.Created) {
						continue
					}
					n := need{user: facts.Turn{Object: user}, ref: ref, supply: facts.Supply{Object: hook}, indirect: hook.Ref != ref}
					found = append(found, explainPostHook(e, n).Blocking().Citing(reports[:1]))
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			s := p.Schedule()
			for _, n := range needsThatAre(s, facts.Later) {
				if p.Order.IsOrdinary(n.user.Object) && n.supply.Phase == lifecycle.Post && s.Holds(n.user) {
					found = append(found, n.doubted(explainPostHook(s.Around(n.supply.Object), n)))
				}
			}
			return found
		},
	}
}

func explainPostHook(e facts.Step, n need) rules.Finding {
	hook := n.supply.Object
	f := n.sayMaker(n.finding().Say("%s needs %s.", facts.At(n.user.Object), n.ref)).
		Say("%s is a %s hook, so the engine creates it only after %s is ready.", facts.At(hook), rules.HookOf(hook), n.user.Ref)
	if manifest.RunsToEnd(hook.Ref) {
		return f.WithFix("%s", plainJobFix(e, hook, ""))
	}
	return f.WithFix("make %s an ordinary resource.", hook.Ref)
}

// sourceOf is the chart's object of that name, or else the only program that is told the name and may write it.
func sourceOf(e facts.Step, ref timeline.Ref) (manifest.Object, bool) {
	if object, inChart := e.Manifest.Find(ref); inChart {
		return object, true
	}
	if writers := e.Manifest.Writers(ref); len(writers) == 1 {
		return writers[0], true
	}
	return manifest.Object{}, false
}
