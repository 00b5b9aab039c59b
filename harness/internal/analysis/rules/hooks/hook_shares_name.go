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

var hookSharesName = rules.Rule{
	ID: "hook-shares-name", Severity: result.Error,
	Symptoms: []string{"invalid-manifest", "immutable-field", "needs-deleted-object", "needs-missing-object"},
	Varies:   "a warning where the step got past it",
	Cause:    "A hook has the same kind and name as an ordinary resource or another hook, so the cluster has one object for the two.",
	Engines:  "Flux refuses the chart, from helm-controller 1.6. Argo CD applies only the hook. Helm 3 fails if the hook still exists when it creates the resource, and Helm 4 overwrites it.",
	Fix:      "give the hook another name.",
	Find: func(e facts.Step, report rules.Report) {
		for _, shared := range sharedNames(e) {
			findSharedName(e, shared.hook, shared.other, report)
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, shared := range sharedNames(p.Step) {
			foreseeSharedName(p, shared.hook, shared.other, report)
		}
	},
}

// sharedName is a hook with another object of its name: an ordinary resource, if there is one.
type sharedName struct{ hook, other manifest.Object }

func sharedNames(e facts.Step) (all []sharedName) {
	for _, ref := range e.Where(e.Order.IsHook).Refs() {
		forms := slices.DeleteFunc(slices.Clone(e.Forms(ref)), manifest.Object.IsDropped)
		if at := slices.IndexFunc(forms, e.Order.IsHook); e.Deploys() && at >= 0 && len(forms) > 1 && ref.Name() != "" {
			others := slices.Concat(forms[:at], forms[at+1:])
			all = append(all, sharedName{forms[at], others[max(0, slices.IndexFunc(others, e.Order.IsOrdinary))]})
		}
	}
	return all
}

func sayRenderedTwice(e facts.Step, hook, other manifest.Object) rules.Finding {
	role := "an ordinary resource"
	if e.Order.IsHook(other) {
		role = fmt.Sprintf("a %s hook", rules.HookOf(other))
	}
	return rules.About(hook.Ref).At(hook.Ref, "metadata.name").WithFix("%s", renameFix(e, hook)).
		Say("%s is rendered twice: as a %s hook (%s), and as %s (%s).", hook.Ref, rules.HookOf(hook), hook.Template, role, other.Template)
}

const (
	refusedByFlux   = "Flux passes hooks and ordinary resources through one post-renderer, which refuses a duplicate."
	droppedByArgoCD = "Argo CD keeps only the hook, so the release is left without the ordinary resource."
	removedByPolicy = "The hook's delete policy removes it, so the release is left without the ordinary resource."
	replacedByHook  = "This engine gets past it, but each run of the hook replaces the ordinary resource. " +
		"Current Flux refuses such a chart, and Argo CD applies only the hook."
)

func foreseeSharedName(p facts.Prediction, hook, other manifest.Object, report rules.Report) {
	f, deleted := sayRenderedTwice(p.Step, hook, other), p.Order.DeletedOnSuccess(hook)
	phase := p.Order.Phase(hook, p.Action)
	switch {
	case p.Semantics.Kustomizes:
		report(f.Say(refusedByFlux))
	case !p.Order.IsOrdinary(other): // hooks of different events take turns
	// Of two objects of one name Argo CD takes the last, and Helm prints its own hooks last.
	case p.Order.HookHidesNamesake && len(hook.HelmHooks) > 0 && (deleted || phase == lifecycle.Never):
		report(f.Say(droppedByArgoCD))
	case phase == lifecycle.Never:
	case !p.Order.HookHidesNamesake && deleted && p.Order.Runs(hook, p.Action, lifecycle.Post):
		report(f.Say(removedByPolicy))
	case !p.Order.HookHidesNamesake && !deleted && phase == lifecycle.Pre && p.Action == result.Install && !p.Semantics.ServerSideApply:
		report(f.Say("The hook still exists when Helm comes to create the ordinary resource, and that fails."))
	default:
		report(f.As(result.Warning).Say(replacedByHook))
	}
}

func findSharedName(e facts.Step, hook, other manifest.Object, report rules.Report) {
	f := sayRenderedTwice(e, hook, other).Citing(e.EventsOf(hook.Ref, timeline.Created, timeline.Deleted))
	clashed := e.FailedFor(facts.RefusedExists, facts.RefusedOwnership, facts.RefusedImmutable, facts.RefusedNotInRelease)
	wasDeleted := e.Claim == result.Stuck && e.Events.Has(hook.Ref, timeline.Deleted)
	switch {
	case e.Refusals().About(facts.RefusedDuplicate, hook.Ref):
		report(f.Quoting(e.Message).Say(refusedByFlux))
	case clashed && slices.Contains(e.Named(), hook.Ref):
		report(f.Quoting(e.Message).Say("The engine failed when it came to put one in the place of the other."))
	case !e.Order.IsOrdinary(other): // hooks of different events take turns
	case e.Order.HookHidesNamesake && !e.Live.Has(hook.Ref) && (e.Claim == result.Succeeded || wasDeleted):
		report(f.Say(droppedByArgoCD))
	case e.Claim == result.Succeeded && !e.Live.Has(hook.Ref) && deletedWhenDone(hook):
		report(f.Say(removedByPolicy))
	case e.Claim == result.Succeeded && e.Action != result.Redeploy:
		report(f.As(result.Warning).Say(replacedByHook))
	}
}

// renameFix lists the other hooks that refer to the name, which would be left pointing at the ordinary resource.
func renameFix(e facts.Step, hook manifest.Object) string {
	users := slices.Clone(e.Users(hook.Ref))
	for _, binding := range e.Grants().Naming(hook.Ref, hook) {
		users = append(users, binding.Object)
	}
	users = slices.DeleteFunc(users, func(o manifest.Object) bool { return !e.Order.IsHook(o) })
	fix := "give the hook another name"
	if len(users) > 0 {
		fix += ", and use that name in " + rules.Few(users.Refs())
	}
	return fix + "."
}
