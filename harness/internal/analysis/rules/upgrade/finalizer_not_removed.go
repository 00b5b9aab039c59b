package upgrade

import (
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var finalizerNotRemoved = rules.Rule{
	ID: "finalizer-not-removed", Severity: result.Error, OfPrograms: true,
	Varies:  "a warning if the engine did not wait, or where it is only predicted; inconclusive if a stand-in took the place of the program that might remove it",
	Cause:   "A deleted object stays terminating, because nothing removes its finalizer. Usually the operator that would do so was deleted at the same time.",
	Engines: "Every engine that waits for a deletion hangs. Helm and Flux do not wait for what an upgrade removes, so they report success and leave it terminating.",
	Fix: "delete the object while its operator still runs: install the operator as a separate release, or add a pre-delete hook that deletes the object and waits (Argo CD needs 3.3 for that). " +
		"Remove the finalizer by hand only if the clean-up that it stands for is not needed.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Deploys() && e.Action != result.Uninstall {
			return
		}
		held := slices.DeleteFunc(slices.Clone(e.Live), func(o state.Object) bool {
			// An operator at work deletes objects of its own at any time.
			rendered := e.Changes().Of(o.Subject()).Ref != ""
			return len(facts.AwaitedFinalizers(o.Finalizers)) == 0 || e.Deploys() && (!rendered || o.Owner != "" && e.Live.Has(o.Owner))
		})
		running := slices.DeleteFunc(e.Live.LivePods(), func(pod state.Object) bool { return pod.Pod.RunsOnce })
		// An engine that does not wait answers at once, and an operator that still runs has had no time.
		tooEarly := e.Claim == result.Succeeded && e.Now-e.Claimed < facts.Settle && (len(running) > 0 || e.ExternalWriters)
		if len(held) == 0 || tooEarly {
			return
		}
		f := describeHeld(e, held)
		switch {
		case e.StandIn && (len(running) > 0 || ranDeleteHook(e)):
			f = f.As(result.Inconclusive).Say("A stand-in took the place of the chart's programs, so the real ones might have removed it.").
				WithFix("run again without --stand-in.")
		case e.Action != result.Uninstall && len(running) > 0:
			f = f.WithFix("check that the finalizer's operator is running, and read its log. If the chart removes the operator too, remove the object in an earlier upgrade.")
		case e.Action != result.Uninstall:
			f = f.WithFix(inTwoUpgrades)
		}
		switch {
		case slices.ContainsFunc(held, func(o state.Object) bool { return holdsUp(e, o) }):
			report(f.Blocking())
		case f.Severity == result.Inconclusive:
			report(f.As(result.Info))
		default:
			report(f.As(result.Warning))
		}
	},
	Predict: foreseeHeld,
}

// foreseeHeld finds objects that are rendered with a finalizer, and deleted together with the workloads that might remove it.
func foreseeHeld(p facts.Prediction, report rules.Report) {
	uninstalls := p.Action == result.Uninstall
	if !uninstalls && !p.Upgrades() || uninstalls && slices.ContainsFunc(p.HooksIn(lifecycle.Pre), runsToEnd) {
		return
	}
	deleted := departed(p.Changes(), isDeleted)
	operators := slices.DeleteFunc(deleted.Refs(), func(ref timeline.Ref) bool { return !manifest.IsWorkload(ref) })
	defined := sync.OnceValue(slices.Concat(p.Manifest, p.Previous).Definitions)
	for _, object := range deleted {
		finalizers := facts.AwaitedFinalizers(object.Body.GetFinalizers())
		if len(finalizers) == 0 || len(operators) == 0 {
			continue
		}
		// The operator of another chart's kind outlives this release.
		if _, isOwn := defined()[object.Body.GroupVersionKind()]; !isOwn && facts.IsCustom(object) {
			continue
		}
		f := rules.About(append([]timeline.Ref{object.Ref}, operators...)...).At(object.Ref, "metadata.finalizers").
			Say("%s has the finalizer %s, and stays terminating until something removes that.", facts.At(object), rules.Few(finalizers)).
			Say("The same %s deletes %s. If the finalizer's operator runs there, nothing is left to remove it.", p.Action, rules.Few(operators))
		if !uninstalls {
			f = f.WithFix(inTwoUpgrades)
		}
		report(f.Unsettled())
	}
}

const inTwoUpgrades = "remove the object in one upgrade and its operator in a later one. Remove the finalizer by hand only if the clean-up that it stands for is not needed."

// holdsUp reports whether the step is waiting for the object to go, or has failed for that reason.
func holdsUp(e facts.Step, o state.Object) bool {
	rendered, inChart := e.Rendered(o.Ref)
	switch {
	case e.Claim == result.Succeeded:
		return slices.ContainsFunc(e.HealthProblems(), func(p facts.HealthProblem) bool { return p.Object == o.Ref })
	case len(e.PendingHooks()) > 0 && e.Action != result.Uninstall:
		return false
	case e.Action == result.Uninstall:
		// An engine also waits for what goes with an object of the chart: its dependents, and the resources of a CRD.
		_, awaited := e.Rendered(o.Subject())
		hookFailed := slices.ContainsFunc(e.Manifest, func(hook manifest.Object) bool {
			return e.Order.IsHook(hook) && facts.Ending(e.Events, hook.Ref) == timeline.Failed
		})
		return (inChart || awaited || o.Custom) && !hookFailed
	case inChart:
		// A hook is deleted before it is created again.
		return e.Order.Phase(rendered, e.Action) != lifecycle.Never
	}
	_, pruned := e.Previous.Find(o.Subject())
	return pruned && e.Order.AwaitsPruning && len(e.HealthProblems()) == 0
}

func ranDeleteHook(e facts.Step) bool {
	return slices.ContainsFunc(e.HooksIn(lifecycle.Pre), func(hook manifest.Object) bool { return runsToEnd(hook) && e.Events.Has(hook.Ref, timeline.Created) })
}

func describeHeld(e facts.Step, held state.Snapshot) rules.Finding {
	var refs []timeline.Ref
	var finalizers []string
	for _, object := range held {
		refs, finalizers = append(refs, object.Ref), append(finalizers, facts.AwaitedFinalizers(object.Finalizers)...)
	}
	slices.Sort(finalizers)
	finalizers = slices.Compact(finalizers)
	deleted := lists.Map(departed(e.Changes(), isDeleted), func(o manifest.Object) timeline.Ref { return o.Ref })
	gone := lists.Filter(deleted, func(ref timeline.Ref) bool { return manifest.IsWorkload(ref) && !slices.Contains(refs, ref) })
	f := citingDeletion(e, rules.About(slices.Concat(refs, gone)...), refs...)
	subject, noun := e.At(refs[0])+" stays", "finalizer"
	if len(refs) > 1 {
		subject = rules.Few(refs) + " stay"
	}
	if len(finalizers) > 1 {
		noun = "finalizers"
	}
	f = f.Say("%s terminating, because nothing has removed the %s %s.", subject, noun, rules.Few(finalizers))
	if len(gone) == 0 {
		return f
	}
	return citingDeletion(e, f, gone[0]).Say("The same %s deleted %s. If the finalizer's operator ran there, nothing is left to remove it.", e.Action, rules.Few(gone))
}
