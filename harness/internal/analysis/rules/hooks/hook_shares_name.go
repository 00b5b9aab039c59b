package hooks

import (
	"fmt"
	"regexp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	// duplicateID is how Kustomize, which is Flux's post-renderer, names an object that it is given twice.
	duplicateID = regexp.MustCompile(`already registered id: (\w+)\.[^/\s]*/(\S+)\.[^.\s]+`)
	// clashWords are how Helm and the API server refuse to put one object in the place of another.
	clashWords = regexp.MustCompile(`already exists|invalid ownership metadata|field is immutable|no \w+ with the name`)
)

func hookSharesName() rules.Rule {
	return rules.Rule{
		ID: "hook-shares-name", Severity: result.Error,
		Varies:  "a warning where the step got past it",
		Cause:   "A hook has the same kind and name as an ordinary resource or another hook, so the cluster has one object for the two.",
		Engines: "Flux refuses the chart, from helm-controller 1.6. Argo CD applies only the hook. Helm 3 fails if the hook still exists when it creates the resource, and Helm 4 overwrites it.",
		Fix:     "give the hook another name.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Deploys() {
				return nil
			}
			var found []rules.Finding
			for _, pair := range sharedNames(e) {
				if f, matters := explainSharedName(e, pair.hook, pair.other); matters {
					found = append(found, f.WithFix("%s", renameFix(e, pair.hook)))
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			if !p.Deploys() {
				return nil
			}
			for _, pair := range sharedNames(p.Step) {
				if f, matters := foreseeSharedName(p, pair.hook, pair.other); matters {
					found = append(found, f.WithFix("%s", renameFix(p.Step, pair.hook)))
				}
			}
			return found
		},
	}
}

// namesakes are a hook and another object of its name: an ordinary resource, if there is one.
type namesakes struct{ hook, other manifest.Object }

func sharedNames(e facts.Step) (pairs []namesakes) {
	hooks := e.Where(e.Order.IsHook).Refs()
	byRef := map[timeline.Ref]manifest.Manifest{}
	for _, object := range e.Manifest {
		if _, isHook := slices.BinarySearch(hooks, object.Ref); isHook && object.Ref.Name() != "" && !object.IsDropped() {
			byRef[object.Ref] = append(byRef[object.Ref], object)
		}
	}
	for _, ref := range hooks {
		if alike := byRef[ref]; len(alike) > 1 && slices.ContainsFunc(alike, e.Order.IsHook) {
			at := slices.IndexFunc(alike, e.Order.IsHook)
			others := slices.Concat(alike[:at], alike[at+1:])
			pairs = append(pairs, namesakes{alike[at], others[max(0, slices.IndexFunc(others, e.Order.IsOrdinary))]})
		}
	}
	return pairs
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
	replacedByHook  = "This engine gets past it, but each run of the hook replaces the ordinary resource. Current Flux refuses such a chart, and Argo CD applies only the hook."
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
	case p.Order.Syncs && len(hook.HelmHooks) > 0 && (deleted || phase == lifecycle.Never):
		return f.Say(droppedByArgoCD), true
	case phase == lifecycle.Never:
		return f, false
	case !p.Order.Syncs && deleted && p.Order.Runs(hook, p.Action, lifecycle.Post):
		return f.Say(removedByPolicy), true
	case !p.Order.Syncs && !deleted && phase == lifecycle.Pre && p.Action == result.Install && !p.Semantics.ServerSideApply:
		return f.Say("The hook still exists when Helm comes to create the ordinary resource, and that fails."), true
	}
	return f.As(result.Warning).Say(replacedByHook), true
}

func explainSharedName(e facts.Step, hook, other manifest.Object) (rules.Finding, bool) {
	f := sayRenderedTwice(e, hook, other).Citing(e.EventsOf(hook.Ref, timeline.Created, timeline.Deleted))
	duplicate := duplicateID.FindStringSubmatch(e.Message)
	switch {
	case duplicate != nil && timeline.NewRef(duplicate[1], duplicate[2]) == manifest.Short(hook.Ref):
		return f.Quoting(e.Message).Say(refusedByFlux), true
	case e.Claim == result.Failed && clashWords.MatchString(e.Message) && slices.Contains(e.NamedIn(e.Message), hook.Ref):
		return f.Quoting(e.Message).Say("The engine failed when it came to put one in the place of the other."), true
	case !e.Order.IsOrdinary(other):
		return f, false // hooks of different events take turns
	case e.Order.Syncs && !e.Live.Has(hook.Ref) && (e.Claim == result.Succeeded || e.Claim == result.Stuck && e.Events.Has(hook.Ref, timeline.Deleted)):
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
	users := e.Where(func(o manifest.Object) bool {
		binding, _ := manifest.As[rbacv1.RoleBinding](o, "RoleBinding", "ClusterRoleBinding")
		binds := timeline.NewRef(binding.RoleRef.Kind, binding.RoleRef.Name) == hook.Ref || slices.Contains(grantsTo(manifest.Manifest{o}, hook.Ref), o.Ref)
		return e.Order.IsHook(o) && (binds || slices.Contains(o.Needs, hook.Ref))
	})
	fix := "give the hook another name"
	if len(users) > 0 {
		fix += ", and use that name in " + rules.Few(users.Refs())
	}
	return fix + "."
}
