package hooks

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var needsDeletedObject = rules.Rule{
	ID: "needs-deleted-object", Severity: result.Error, CuredBy: rules.APIWrite,
	Varies:  "a predicted warning if only pods that start after the step would lack it",
	Cause:   "A pod cannot start without an object that has been deleted. Ordinary resources are deleted before post-delete hooks run, and a delete policy removes a hook.",
	Engines: "All.",
	Fix:     "keep the object for as long as it is needed. A workload needs an ordinary resource, and a hook needs a hook of the same event.",
	Find: func(e facts.Step, report rules.Report) {
		for _, need := range lastingLacks(e) {
			deletions := deletionsOf(e, need.Ref)
			if len(deletions) == 0 {
				continue
			}
			f := aboutNeed(need).Citing(deletions)
			f = f.Say("%s needs %s, which has been deleted.", facts.At(need.User.Object), e.At(need.Ref))
			if needed, inChart := e.Rendered(need.Ref); inChart {
				f = explainDeletion(e, f, need.User.Object, needed)
			}
			report(f)
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		s := p.Schedule()
		for _, need := range slices.Concat(s.Needs(facts.Deleted, facts.Pruned), s.Needs(facts.Present)) {
			foreseeDeletion(s, need, report)
		}
		for _, ref := range p.Withdrawn() {
			for _, user := range lists.Filter(p.Users(ref), p.Order.IsOrdinary) {
				f := rules.About(user.Ref, ref).At(user.Ref, facts.NeedField(user, ref))
				f = f.Say("%s needs %s, which is deleted before this %s. No pod that starts after that can run.", facts.At(user), ref, p.Action)
				report(f.WithFix("keep %s, or set the value that names another.", ref))
			}
		}
	},
}

func foreseeDeletion(s *facts.Schedule, need facts.Need, report rules.Report) {
	user, needed := need.User.Object, need.Supply.Object
	// The first pods may have started by the time that the action ends.
	goesLast := s.Order.DeletesHooksLast && !need.Indirect && s.Order.DeletedOnSuccess(needed) && s.Order.IsOrdinary(user)
	if need.Supply.Presence == facts.Present && !goesLast {
		return
	}
	f := aboutNeed(need)
	switch {
	case need.Supply.Presence == facts.Pruned:
		f = f.Say("%s needs %s, which this %s deletes, because it is no longer an ordinary resource of the chart.",
			facts.At(user), needed.Ref, s.Action)
		if !s.Order.IsHook(user) {
			f = f.As(result.Warning).Say("Pods that start after that cannot run.")
		}
		f = f.WithFix("keep %s in the chart as an ordinary resource, "+
			"or give it helm.sh/resource-policy: keep for one release before it leaves.", needed.Ref)
	case goesLast, !s.StartsPods(need.User):
		f = f.As(result.Warning).Say("%s needs %s, which is gone once this %s ends. Pods that start after that cannot run.",
			facts.At(user), facts.At(needed), s.Action)
		f = explainDeletion(s.Step, f, user, needed)
	default:
		f = explainDeletion(s.Step, f.Say("%s needs %s, which has been deleted by then.", facts.At(user), facts.At(needed)), user, needed)
	}
	report(doubted(f, need))
}

func explainDeletion(e facts.Step, f rules.Finding, user, needed manifest.Object) rules.Finding {
	switch {
	case e.Order.IsHook(needed) && deletedWhenDone(needed):
		return f.Say("It is a %s hook, and its delete policy removes it.", rules.HookOf(needed)).
			WithFix("%s", deletedHookFix(e, user, needed))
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
	isInList := slices.Contains(needed.HelmHooks, "post-delete") && len(needed.HelmHooks) > 1
	if e.Order.SkipsPreDelete && e.Action == result.Uninstall && isInList {
		return fmt.Sprintf("give %s a copy of %s, under another name, whose only event is post-delete. Argo CD ignores that event in a list.",
			user.Ref, needed.Ref)
	}
	if e.Order.IsHook(user) {
		return fmt.Sprintf("make %s a %s hook as well, with a lower weight than %s.", needed.Ref, rules.HookOf(user), user.Ref)
	}
	if slices.ContainsFunc(e.Users(needed.Ref), e.Order.IsHook) {
		return fmt.Sprintf("make %s an ordinary resource, and give the hooks that need it a copy under another name.", needed.Ref)
	}
	return fmt.Sprintf("make %s an ordinary resource.", needed.Ref)
}

// lastingLacks lists what the objects that are still there lack, and the engine will not itself make in this step.
func lastingLacks(e facts.Step) (lasting []facts.Need) {
	for _, need := range e.Lacks() {
		user := need.User.Ref
		isToCome := need.Supply.Presence == facts.Later && !need.Indirect
		if !isToCome && e.Live.Has(user) && facts.Ending(e.HistoryOf(user), user) == "" {
			need.Indirect = false // other rules tell of a maker
			lasting = append(lasting, need)
		}
	}
	return lasting
}

func deletionsOf(e facts.Step, ref timeline.Ref) timeline.Timeline {
	return e.HistoryOf(ref).Where(func(event timeline.Event) bool { return event.Object == ref && event.Verb == timeline.Deleted })
}
