package hooks

import (
	"fmt"
	"regexp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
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
		Refines: []string{"invalid-manifest", "immutable-field", "needs-deleted-object", "needs-missing-object", rules.Unexplained},
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Deploys() {
				return nil
			}
			var found []rules.Finding
			for _, ref := range e.Where(e.Order.IsHook).Refs() {
				alike := e.Where(func(o manifest.Object) bool { return o.Ref == ref && ref.Name() != "" })
				if len(alike) < 2 {
					continue
				}
				at := slices.IndexFunc(alike, e.Order.IsHook)
				hook, others := alike[at], slices.Concat(alike[:at], alike[at+1:])
				if f, matters := explainSharedName(e, hook, others[max(0, slices.IndexFunc(others, e.Order.IsOrdinary))]); matters {
					found = append(found, f.WithFix("%s", renameFix(e, hook)))
				}
			}
			return found
		},
	}
}

func explainSharedName(e evidence.Evidence, hook, other manifest.Object) (rules.Finding, bool) {
	role := "an ordinary resource"
	if e.Order.IsHook(other) {
		role = fmt.Sprintf("a %s hook", rules.HookOf(other))
	}
	f := rules.About(hook.Ref).Citing(e.EventsOf(hook.Ref, timeline.Created, timeline.Deleted)).
		Say("%s is rendered twice: as a %s hook (%s), and as %s (%s).", hook.Ref, rules.HookOf(hook), hook.Template, role, other.Template)
	duplicate := duplicateID.FindStringSubmatch(e.Message)
	switch {
	case duplicate != nil && timeline.NewRef(duplicate[1], duplicate[2]) == manifest.Short(hook.Ref):
		return f.Quoting(e.Message).Say("Flux passes hooks and ordinary resources through one post-renderer, which refuses a duplicate."), true
	case e.Claim == result.Failed && clashWords.MatchString(e.Message) && slices.Contains(e.NamedIn(e.Message), hook.Ref):
		return f.Quoting(e.Message).Say("The engine failed when it came to put one in the place of the other."), true
	case !e.Order.IsOrdinary(other):
		return f, false // hooks of different events take turns
	case e.Order.Syncs && !e.Live.Has(hook.Ref) && (e.Claim == result.Succeeded || e.Claim == result.Stuck && e.Events.Has(hook.Ref, timeline.Deleted)):
		return f.Say("Argo CD keeps only the hook, so the release is left without the ordinary resource."), true
	case e.Claim == result.Succeeded && !e.Live.Has(hook.Ref) && deletedWhenDone(hook):
		return f.Say("The hook's delete policy removed it, so the release is left without the ordinary resource."), true
	case e.Claim == result.Succeeded && e.Action != result.Redeploy:
		return f.As(result.Warning).Say("This engine got past it, but each run of the hook replaces the ordinary resource. Current Flux refuses such a chart, and Argo CD applies only the hook."), true
	}
	return f, false
}

// renameFix lists the other hooks that refer to the name, which would be left pointing at the ordinary resource.
func renameFix(e evidence.Evidence, hook manifest.Object) string {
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
