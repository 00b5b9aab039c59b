package hooks

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsMissingObject() rules.Rule {
	return rules.Rule{
		ID: "needs-missing-object", Severity: result.Error, CuredBy: rules.APIWrite,
		Varies:  "a predicted warning if the chart does not render it, since the user may supply it",
		Cause:   "A pod cannot start without a Secret, ConfigMap, ServiceAccount or volume claim that nothing has created.",
		Engines: "All.",
		Fix:     "add the object to the chart, correct the reference, or create it first with an apply step.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, lack := range lacks(e) {
				if e.History().Has(lack.needed, timeline.Deleted) {
					continue
				}
				f := lack.finding().Say("%s needs %s, which nothing has created.", facts.At(lack.by), lack.needed)
				if e.Record != nil {
					f = lack.finding().Say("%s needs %s, which does not exist.", facts.At(lack.by), lack.needed).WithFix("create the object, add it to the chart, or correct the reference.")
				}
				if other, near := e.NearMiss(lack.needed.Kind(), lack.needed.Name()); near {
					f = f.Say("%s is a few letters off.", e.At(other))
				}
				found = append(found, f)
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			s := p.Schedule()
			for _, n := range needsThatAre(s, facts.Unmade, facts.Foreign) {
				if f, lacks := foreseeMissing(s, n); lacks {
					found = append(found, f)
				}
			}
			return found
		},
	}
}

// foreseeMissing leaves an object to the user, unless the chart shows that it meant to provide it.
func foreseeMissing(s *facts.Schedule, n need) (rules.Finding, bool) {
	user, kind, name := n.user.Object, n.ref.Kind(), n.ref.Name()
	if n.supply.Presence == facts.Unmade {
		f := n.finding().Say("%s needs %s.", facts.At(user), facts.At(n.supply.Object))
		if n.supply.IsDropped() {
			f = f.Say("Helm leaves that out, because a name in its %s is empty or unknown.", manifest.HelmHook).WithFix("correct that annotation, or remove it.")
		} else {
			f = f.Say("That is a %s hook, which neither this %s nor an earlier step creates.", rules.HookOf(n.supply.Object), s.Action).
				WithFix("%s", deletedHookFix(s.Around(user), user, n.supply.Object))
		}
		if !s.StartsPods(n.user) {
			f = f.As(result.Warning)
		}
		return n.doubted(f), true
	}
	f := n.finding().Say("%s needs %s, which the chart does not create.", facts.At(user), n.ref)
	if other, near := s.Misspelled(kind, s.NamespaceOf(user), name); near && len(facts.Derive(s, indexUsers)[other.Ref]) == 0 {
		return f.Say("%s is a few letters off, and no pod uses it.", facts.At(other)).At(other.Ref, "metadata.name").
			WithFix("if %s is meant, build both names in one template helper.", other.Ref).Unsettled(), true
	}
	if other, found := s.Elsewhere(kind, name); found {
		return f.Say("%s is in the namespace %s, and a pod can use only what is in its own.", facts.At(other), s.NamespaceOf(other)).At(other.Ref, "").
			WithFix("create it in the namespace %s too.", s.NamespaceOf(user)).Unsettled(), true
	}
	return f, false
}
