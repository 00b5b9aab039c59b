package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var hookNeedsLaterResource = rules.Rule{
	ID: "hook-needs-later-resource", Severity: result.Error, CuredBy: rules.APIWrite,
	Varies:  "a predicted warning for an image pull secret, and for an object that a program or a controller may make",
	Cause:   "A hook cannot start without a Secret, ConfigMap, ServiceAccount or volume claim that the engine creates only after that hook has ended.",
	Engines: "All. Helm and Flux order hooks of equal weight by name, and Argo CD orders them by kind. Argo CD also runs upgrade hooks on a first install.",
	Fix:     "give the hook its own copy, under another name, as a hook of lower weight.",
	Find: func(e facts.Step, report rules.Report) {
		for _, need := range e.Deadlocks() {
			report(explainLaterResource(e, need))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		s := p.Schedule()
		for _, need := range s.Needs(facts.Later) {
			hook := need.User
			if !p.Order.IsHook(hook.Object) || !s.Holds(hook) {
				continue
			}
			f := explainLaterResource(p.Step, need)
			if need.Indirect && p.Order.IsOrdinary(need.Supply.Object) && need.Supply.Phase != hook.Phase {
				f = f.WithFix("make %s a %s hook of lower weight, or %s",
					need.Supply.Ref, rules.HookOf(hook.Object), plainJobFix(p.Step, hook.Object, ""))
			}
			report(doubted(f, need))
		}
	},
}

func explainLaterResource(e facts.Step, need facts.Need) rules.Finding {
	hook, needed := need.User.Object, need.Supply.Object
	f := aboutNeed(need).Say("%s and needs %s.", isAHook(hook), need.Ref)
	f = sayMaker(sayFirstSync(e, f, hook), need)
	switch {
	case orderedByWave(e, hook, needed):
		return f.Say("%s is in sync wave %d, and the hook in wave %d. Argo CD starts the later wave only after the hook ends.",
			facts.At(needed), needed.Wave, hook.Wave).
			WithFix("%s", waveFix(e, hook, needed))
	case !e.Order.IsHook(needed):
		return f.Say("%s is an ordinary resource: it is created only after the hook ends.", facts.At(needed)).
			WithFix("%s", ownCopyFix(e, hook, needed))
	case e.Order.Phase(needed, e.Action) != e.Order.Phase(hook, e.Action):
		return f.Say("%s: it is created only after this one ends.", isAHook(needed)).
			WithFix("make %s a %s hook as well, with a lower weight than %s.", needed.Ref, rules.HookOf(hook), hook.Ref)
	case hook.PodWeight != "":
		return f.Say("%s is a hook of weight %d, and %s has weight %d. "+
			"Its weight of %q stands on the pod template, where no engine reads it.",
			facts.At(needed), needed.Weight, hook.Ref, hook.Weight, hook.PodWeight).
			WithFix("move helm.sh/hook-weight to the metadata of %s itself, and keep it above %d.", hook.Ref, needed.Weight)
	case !e.Order.ByWave && hook.Weight == needed.Weight:
		return f.Say("%s is a hook of the same weight. Helm breaks the tie by name, whatever the kind.", facts.At(needed)).
			WithFix("give %s a lower helm.sh/hook-weight.", needed.Ref)
	default:
		return f.Say("%s is a hook of higher weight: it is created only after this one ends.", facts.At(needed)).
			WithFix("give %s a lower helm.sh/hook-weight than %s.", needed.Ref, hook.Ref)
	}
}
