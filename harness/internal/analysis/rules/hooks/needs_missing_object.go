package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var needsMissingObject = rules.Rule{
	ID: "needs-missing-object", Severity: result.Error, Lacks: rules.LacksObject, CuredBy: rules.APIWrite,
	Varies:  "a predicted warning if the chart does not render it, since the user may supply it",
	Cause:   "A pod cannot start without a Secret, ConfigMap, ServiceAccount or volume claim that nothing has created.",
	Engines: "All.",
	Fix:     "add the object to the chart, correct the reference, or create it first with an apply step.",
	Find: func(e facts.Step, report rules.Report) {
		for _, need := range lastingLacks(e) {
			if len(deletionsOf(e, need.Ref)) == 0 {
				report(explainMissing(e, need))
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		s := p.Schedule()
		for _, need := range s.Needs(facts.Unmade, facts.Foreign) {
			if need.Supply.Presence == facts.Unmade {
				report(foreseeUnmade(s, need))
			} else {
				foreseeMisplaced(p.Step, need, report)
			}
		}
	},
}

const oneHelperFix = "if %s is meant, build both names in one template helper."

func explainMissing(e facts.Step, need facts.Need) rules.Finding {
	f, user := aboutNeed(need), facts.At(need.User.Object)
	if e.Record == nil {
		f = f.Say("%s needs %s, which nothing has created.", user, need.Ref)
	} else {
		f = f.Say("%s needs %s, which does not exist.", user, need.Ref)
		f = f.WithFix("create the object, add it to the chart, or correct the reference.")
	}
	if other, near := e.NearMiss(need.Ref.Kind(), need.Ref.Name()); near {
		f = f.Say("%s is a few letters off.", e.At(other))
	} else if other, near := e.Meant(need.Ref.Kind(), e.NamespaceOf(need.User.Object), need.Ref.Name()); near {
		f = f.At(other.Ref, "metadata.name").Say("%s nearly has that name, and no pod uses it.", facts.At(other)).WithFix(oneHelperFix, other.Ref)
	}
	return f
}

func foreseeUnmade(s *facts.Schedule, need facts.Need) rules.Finding {
	user, needed := need.User.Object, need.Supply.Object
	f := aboutNeed(need).Say("%s needs %s.", facts.At(user), facts.At(needed))
	if needed.IsDropped() {
		f = f.Say("Helm leaves that out, because a name in its %s is empty or unknown.", manifest.HelmHook)
		f = f.WithFix("correct that annotation, or remove it.")
	} else {
		f = f.Say("That is a %s hook, which neither this %s nor an earlier step creates.", rules.HookOf(needed), s.Action)
		f = f.WithFix("%s", deletedHookFix(s.Step, user, needed))
	}
	if !s.StartsPods(need.User) {
		f = f.As(result.Warning)
	}
	return doubted(f, need)
}

// foreseeMisplaced leaves an object to the user, unless the chart shows that it meant to provide it.
func foreseeMisplaced(e facts.Step, need facts.Need, report rules.Report) {
	kind, name, namespace := need.Ref.Kind(), need.Ref.Name(), e.NamespaceOf(need.User.Object)
	f := aboutNeed(need).Say("%s needs %s, which the chart does not create.", facts.At(need.User.Object), need.Ref)
	if other, near := e.Meant(kind, namespace, name); near && len(e.Users(other.Ref)) == 0 {
		f = f.At(other.Ref, "metadata.name").Say("%s nearly has that name, and no pod uses it.", facts.At(other))
		report(f.WithFix(oneHelperFix, other.Ref).Unsettled())
	} else if other, found := e.Find(kind, "", name); found {
		f = f.Say("%s is in the namespace %s, and a pod can use only what is in its own.", facts.At(other), e.NamespaceOf(other))
		report(f.At(other.Ref, "").WithFix("create it in the namespace %s too.", namespace).Unsettled())
	} else if e.SeemsOwn(need) {
		report(f.WithFix("render it under the same condition as the reference. If it is yours to supply, list it under prerequisites.").Unsettled())
	}
}
