package hooks

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsDeletedObject() rules.Rule {
	return rules.Rule{
		ID: "needs-deleted-object", Severity: result.Error, CuredBy: rules.APIWrite,
		Varies:  "a predicted warning if only pods that start after the step would lack it",
		Cause:   "A pod cannot start without an object that has been deleted. Ordinary resources are deleted before post-delete hooks run, and a delete policy removes a hook.",
		Engines: "All.",
		Fix:     "keep the object for as long as it is needed. A workload needs an ordinary resource, and a hook needs a hook of the same event.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, lack := range lacks(e) {
				deletions := facts.Having(e.History(), timeline.Deleted).Where(func(event timeline.Event) bool { return event.Object == lack.needed })
				if len(deletions) == 0 {
					continue
				}
				f := lack.finding().Citing(deletions).Say("%s needs %s, which has been deleted.", facts.At(lack.by), e.At(lack.needed))
				if needed, inChart := e.Manifest.Find(lack.needed); inChart {
					f = explainDeletion(e, f, lack.by, needed)
				}
				found = append(found, f)
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			s := p.Schedule()
			for _, n := range slices.Concat(needsThatAre(s, facts.Deleted, facts.Pruned), needsThatAre(s, facts.Present)) {
				if f, lacks := foreseeDeletion(s, n); lacks {
					found = append(found, n.doubted(f))
				}
			}
			return found
		},
	}
}

func foreseeDeletion(s *facts.Schedule, n need) (rules.Finding, bool) {
	user, needed := n.user.Object, n.supply.Object
	// Argo CD deletes a hook only when the sync ends, by when the first pods may have started.
	afterSync := s.Order.Syncs && !n.indirect && s.Order.DeletedOnSuccess(needed) && s.Order.IsOrdinary(user)
	if n.supply.Presence == facts.Present && !afterSync {
		return rules.Finding{}, false
	}
	e := s.Around(slices.Concat(manifest.Manifest{user, needed}, facts.Derive(s, indexUsers).hookOf(needed.Ref))...)
	switch f := n.finding(); {
	case n.supply.Presence == facts.Pruned:
		f = f.Say("%s needs %s, which this %s deletes, because it is no longer an ordinary resource of the chart.", facts.At(user), needed.Ref, s.Action)
		if !s.Order.IsHook(user) {
			f = f.As(result.Warning).Say("Pods that start after that cannot run.")
		}
		return f.WithFix("keep %s in the chart as an ordinary resource, or give it helm.sh/resource-policy: keep for one release before it leaves.", needed.Ref), true
	case afterSync, !s.StartsPods(n.user):
		return explainDeletion(e, f.As(result.Warning).Say("%s needs %s, which is gone once this %s ends. Pods that start after that cannot run.", facts.At(user), facts.At(needed), s.Action), user, needed), true
	default:
		return explainDeletion(e, f.Say("%s needs %s, which has been deleted by then.", facts.At(user), facts.At(needed)), user, needed), true
	}
}

func explainDeletion(e facts.Step, f rules.Finding, user, needed manifest.Object) rules.Finding {
	switch {
	case e.Order.IsHook(needed) && deletedWhenDone(needed):
		return f.Say("It is a %s hook, and its delete policy removes it.", rules.HookOf(needed)).WithFix("%s", deletedHookFix(e, user, needed))
	case e.Action == result.Uninstall && e.Order.IsOrdinary(needed):
		return f.Say("Ordinary resources are deleted before post-delete hooks run.").WithFix("%s", ownCopyFix(e, user, needed))
	}
	return f
}

// deletedWhenDone reports whether a hook's delete policy removes it without creating it again.
func deletedWhenDone(hook manifest.Object) bool {
	return slices.ContainsFunc(hook.DeletePolicies, func(policy string) bool {
		return slices.Contains([]string{"hook-succeeded", "hook-failed", "HookSucceeded", "HookFailed"}, policy)
	})
}

func deletedHookFix(e facts.Step, user, needed manifest.Object) string {
	if e.Order.SkipsPreDelete && e.Action == result.Uninstall && slices.Contains(needed.HelmHooks, "post-delete") && len(needed.HelmHooks) > 1 {
		return fmt.Sprintf("give %s a copy of %s, under another name, whose only event is post-delete. Argo CD ignores that event in a list.", user.Ref, needed.Ref)
	}
	if e.Order.IsHook(user) {
		return fmt.Sprintf("make %s a %s hook as well, with a lower weight than %s.", needed.Ref, rules.HookOf(user), user.Ref)
	}
	if slices.ContainsFunc(e.Manifest, func(o manifest.Object) bool { return e.Order.IsHook(o) && slices.Contains(o.Needs, needed.Ref) }) {
		return fmt.Sprintf("make %s an ordinary resource, and give the hooks that need it a copy under another name.", needed.Ref)
	}
	return fmt.Sprintf("make %s an ordinary resource.", needed.Ref)
}

// lack is an object that the cluster has reported missing for another's pods, and that the engine will not make in this step.
type lack struct {
	by      manifest.Object
	needed  timeline.Ref
	reports timeline.Timeline
}

func (l lack) finding() rules.Finding {
	return aboutNeed(l.by, l.needed).Blocking().Citing(l.reports[:1])
}

func lacks(e facts.Step) []lack {
	var lacks []lack
	for _, object := range e.Manifest {
		if !e.Live.Has(object.Ref) || facts.Ending(e.History(), object.Ref) != "" {
			continue
		}
		for _, ref := range object.Needs {
			needed, inChart := e.Manifest.Find(ref)
			stillToCome := inChart && e.Order.Phase(needed, e.Action) != lifecycle.Never && !e.Events.Has(ref, timeline.Created)
			if reports := e.ReportedMissing(object.Ref, ref); len(reports) > 0 && !stillToCome {
				lacks = append(lacks, lack{object, ref, reports})
			}
		}
	}
	return lacks
}
