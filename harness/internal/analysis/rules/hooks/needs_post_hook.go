package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var needsPostHook = rules.Rule{
	ID: "needs-post-hook", Severity: result.Error, CuredBy: rules.APIWrite,
	Symptoms: []string{"needs-missing-object"},
	Varies:   "a predicted warning if the hook only may write the object",
	Cause:    "A pod cannot start without an object that is a post hook, or that one writes. The engine runs post hooks only after the pods are ready.",
	Engines:  "Every engine that waits: Helm with --wait, Flux and Argo CD.",
	Fix:      "make the hook an ordinary resource.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Deploys() || e.Claim == result.Succeeded {
			return
		}
		for _, need := range e.Lacks() {
			if awaitsPostHook(e, need) {
				report(explainPostHook(e, need))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		s := p.Schedule()
		for _, need := range s.Needs(facts.Later) {
			if awaitsPostHook(p.Step, need) && s.Holds(need.User) {
				report(doubted(explainPostHook(p.Step, need), need))
			}
		}
	},
}

func awaitsPostHook(e facts.Step, need facts.Need) bool {
	return e.Order.IsOrdinary(need.User.Object) && need.Supply.Presence == facts.Later && need.Supply.Phase == lifecycle.Post
}

func explainPostHook(e facts.Step, need facts.Need) rules.Finding {
	hook := need.Supply.Object
	f := sayNeed(need)
	f = f.Say("%s, so the engine creates it only after %s is ready.", isAHook(hook), need.User.Ref)
	if manifest.RunsToEnd(hook.Ref) {
		return f.WithFix("%s", plainJobFix(e, hook, ""))
	}
	return f.WithFix("make %s an ordinary resource. %s", hook.Ref, adoptionCost)
}
