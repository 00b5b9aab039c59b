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
	Varies:  "a warning where the step got past it",
	Cause:   "A hook has the same kind and name as an ordinary resource or another hook, so the cluster has one object for the two.",
	Engines: "Flux refuses the chart, from helm-controller 1.6. Argo CD applies only the hook. Helm 3 fails if the hook still exists when it creates the resource, and Helm 4 overwrites it.",
	Fix:     "give the hook another name.",
	Find: func(e facts.Step) []rules.Finding {
		return eachSharedName(e, func(hook, other manifest.Object) (rules.Finding, bool) { return explainSharedName(e, hook, other) })
	},
	Predict: func(p facts.Prediction) []rules.Finding {
		return eachSharedName(p.Step, func(hook, other manifest.Object) (rules.Finding, bool) {
			return foreseeSharedName(p, hook, other)
		})
	},
}

// eachSharedName explains each hook with another object of its name: an ordinary resource, if there is one.
func eachSharedName(e facts.Step, explain func(hook, other manifest.Object) (rules.Finding, bool)) (found []rules.Finding) {
	if !e.Deploys() {
		return nil
	}
	for _, ref := range e.Where(e.Order.IsHook).Refs() {
		forms := slices.DeleteFunc(slices.Clone(e.Forms(ref)), manifest.Object.IsDropped)
		at := slices.IndexFunc(forms, e.Order.IsHook)
		if at < 0 || len(forms) < 2 || ref.Name() == "" {
			continue
		}
		hook, others := forms[at], slices.Concat(forms[:at], forms[at+1:])
		if f, matters := explain(hook, others[max(0, slices.IndexFunc(others, e.Order.IsOrdinary))]); matters {
			found = append(found, f.WithFix("%s", renameFix(e, hook)))
		}
	}
	return found
}

func sayRenderedTwice(e facts.Step, hook, other manifest.Object) rules.Finding {
	role := "an ordinary resource"
	if e.Order.IsHook(other) {
		role = fmt.Sprintf("a %s hook", rules.HookOf(other))
	}
	return rules.About(hook.Ref).At(hook.Ref, "metadata.name").
		Say("%s is rendered twice: as a %s hook (%s), and as %s (%s).", hook.Ref, rules.HookOf(hook), hook.Template, role, other.Template)
}

const (
	refusedByFlux   = "Flux passes hooks and ordinary resources through one post-renderer, which refuses a duplicate."
	droppedByArgoCD = "Argo CD keeps only the hook, so the release is left without the ordinary resource."
	removedByPolicy = "The hook's delete policy removes it, so the release is left without the ordinary resource."
	replacedByHook  = "This engine gets past it, but each run of the hook replaces the ordinary resource. " +
		"Current Flux refuses such a chart, and Argo CD applies only the hook."
)

func foreseeSharedName(p facts.Prediction, hook, other manifest.Object) (rules.Finding, bool) {
	f, deleted := sayRenderedTwice(p.Step, hook, other), p.Order.DeletedOnSuccess(hook)
	phase := p.Order.Phase(hook, p.Action)
	switch {
	case p.Semantics.Kustomizes:
		return f.Say(refusedByFlux), true
	case !p.Order.IsOrdinary(other):
		return f, false // hooks of different events take turns
	// Of two objects of one name Argo CD takes the last, and Helm prints its own hooks last.
	case p.Order.HookHidesNamesake && len(hook.HelmHooks) > 0 && (deleted || phase == lifecycle.Never):
		return f.Say(droppedByArgoCD), true
	case phase == lifecycle.Never:
		return f, false
	case !p.Order.HookHidesNamesake && deleted && p.Order.Runs(hook, p.Action, lifecycle.Post):
		return f.Say(removedByPolicy), true
	case !p.Order.HookHidesNamesake && !deleted && phase == lifecycle.Pre && p.Action == result.Install && !p.Semantics.ServerSideApply:
		return f.Say("The hook still exists when Helm comes to create the ordinary resource, and that fails."), true
	}
	return f.As(result.Warning).Say(replacedByHook), true
}

func explainSharedName(e facts.Step, hook, other manifest.Object) (rules.Finding, bool) {
	f := sayRenderedTwice(e, hook, other).Citing(e.EventsOf(hook.Ref, timeline.Created, timeline.Deleted))
	clashed := e.FailedFor(facts.RefusedExists, facts.RefusedOwnership, facts.RefusedImmutable, facts.RefusedNotInRelease)
	wasDeleted := e.Claim == result.Stuck && e.Events.Has(hook.Ref, timeline.Deleted)
	switch {
	case e.Refusals().About(facts.RefusedDuplicate, hook.Ref):
		return f.Quoting(e.Message).Say(refusedByFlux), true
	case clashed && slices.Contains(e.Named(), hook.Ref):
		return f.Quoting(e.Message).Say("The engine failed when it came to put one in the place of the other."), true
	case !e.Order.IsOrdinary(other):
		return f, false // hooks of different events take turns
	case e.Order.HookHidesNamesake && !e.Live.Has(hook.Ref) && (e.Claim == result.Succeeded || wasDeleted):
		return f.Say(droppedByArgoCD), true
	case e.Claim == result.Succeeded && !e.Live.Has(hook.Ref) && deletedWhenDone(hook):
		return f.Say(removedByPolicy), true
	case e.Claim == result.Succeeded && e.Action != result.Redeploy:
		return f.As(result.Warning).Say(replacedByHook), true
	}
	return f, false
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
