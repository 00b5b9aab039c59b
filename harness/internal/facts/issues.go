package facts

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Issue is a mistake in an object that a step meets.
type Issue struct {
	apiserver.Issue
	Object manifest.Object
	// Refused is false for a mistake that this engine lets pass.
	Refused bool
}

// Issues lists the mistakes that a failed step's message tells of, or those that another step has got past.
func (e Step) Issues() []Issue {
	return once(e, "issues", func() (found []Issue) {
		failed := e.Claim == result.Failed
		for _, object := range e.Manifest {
			if errs := lists.Filter(e.FieldErrors(), func(err FieldError) bool { return err.Object == object.Ref }); len(errs) > 0 {
				found = append(found, e.explain(object, errs)...)
				continue
			}
			for _, issue := range e.Server().Issues(object) {
				if failed && regexp.MustCompile(issue.Refusal).MatchString(e.Message) ||
					!failed && issue.Passing != "" && e.Live.Has(object.Ref) {
					found = append(found, Issue{issue, object, failed})
				}
			}
		}
		return found
	})
}

// explain words what a real API server has said of an object. Its other errors follow from a change to an immutable field, if it has one.
func (e Step) explain(object manifest.Object, errs []FieldError) (found []Issue) {
	if slices.ContainsFunc(errs, func(err FieldError) bool { return err.Immutable != "" }) {
		return nil
	}
	for _, issue := range apiserver.Explain(object, lists.Map(errs, FieldError.Refusal)) {
		// Our own reading has the words whole, where an engine may have cut them or run on.
		if own, agrees := lists.First(e.Server().Issues(object), issue.IsLike); agrees {
			issue = own
		}
		found = append(found, Issue{issue, object, true})
	}
	return found
}

// RefusedMembers lists the mistakes in a template for which the API server refuses the pods or the claims of a workload.
func (e Step) RefusedMembers(write RefusedWrite) []Issue {
	owner, _ := e.Rendered(write.Owner)
	var refusals []apiserver.Refusal
	for _, err := range e.fieldErrorsIn(write.Message) {
		if refusal := err.Refusal(); err.Object.Kind() == "Pod" {
			refusal.Field = owner.TemplateField(refusal.Field)
			refusals = append(refusals, refusal)
		}
	}
	found := apiserver.Explain(owner, refusals)
	// The controller of a StatefulSet adds volumes, so that the message's paths are not the template's.
	own := lists.Filter(e.Server().Issues(owner), func(issue apiserver.Issue) bool { return issue.RefusedBy == apiserver.APIServer })
	if owner.Ref.Kind() == "StatefulSet" && len(own) > 0 {
		found = own
	}
	return lists.Map(found, func(issue apiserver.Issue) Issue { return Issue{issue, owner, true} })
}

// Issues lists the mistakes that the step would meet.
func (p Prediction) Issues() []Issue {
	return once(p.Step, "foreseen issues", func() []Issue {
		found := p.kustomizeIssues()
		p.Server().ReviewAll(p.Applied())
		for _, object := range p.Applied() {
			for _, issue := range p.Server().Issues(object) {
				if stopsKustomize(issue) && (p.Semantics.Kustomizes || object.FromCRDs) {
					continue
				}
				if refused := p.refuses(object, issue); refused || issue.Passing != "" {
					found = append(found, Issue{issue, object, refused})
				}
			}
		}
		return append(found, p.renderedTwice()...)
	})
}

// kustomizeIssues covers every template, since Kustomize reads it whether or not this step would create its objects.
func (p Prediction) kustomizeIssues() (found []Issue) {
	if !p.Semantics.Kustomizes || !p.Deploys() || len(p.Applied()) == 0 {
		return nil
	}
	for _, object := range p.Manifest {
		for _, issue := range apiserver.EngineIssues(object) {
			if stopsKustomize(issue) && !object.FromCRDs {
				found = append(found, Issue{issue, object, true})
			}
		}
	}
	return found
}

func stopsKustomize(issue apiserver.Issue) bool {
	return issue.RefusedBy == apiserver.Kustomize || issue.RefusedBy == apiserver.ByName
}

// refuses reports whether the step fails on an issue when it comes to apply the object.
func (p Prediction) refuses(o manifest.Object, issue apiserver.Issue) bool {
	_, stands := p.Standing()[o.Ref]
	// In a patch from the client a null removes its key, and kubectl apply creates objects to match.
	if issue.OfNull && p.Deploys() && p.PatchesFromClient(o) && (!p.Semantics.StoresRelease || stands && p.Order.IsOrdinary(o)) {
		return false
	}
	switch issue.RefusedBy {
	case apiserver.APIServer:
		return true
	case apiserver.ServerSideApply:
		return p.AppliesOnServer(o)
	case apiserver.ServerSideSync:
		return p.Order.ReadsSyncOptions && p.Deploys() && p.AppliesOnServer(o)
	case apiserver.Helm4Adoption:
		return p.Semantics.RefusesBothNames() && p.Order.IsOrdinary(o) && !stands
	case apiserver.ByName:
		return p.needsName(o)
	}
	return false
}

// needsName holds unless the engine just creates the object, or names it itself.
func (p Prediction) needsName(o manifest.Object) bool {
	switch {
	case p.Semantics.NamesHooks:
		return !p.Order.IsHook(o) && !p.sendsWhole(o)
	case !p.Semantics.StoresRelease || p.AppliesOnServer(o):
		return true
	case p.Order.IsHook(o):
		return len(o.DeletePolicies) == 0 || slices.Contains(o.DeletePolicies, "before-hook-creation")
	}
	return !p.Semantics.InstallsUnnamed() || p.Action != result.Install
}

// renderedTwice finds the ordinary objects that would overwrite another. With a hook, that is hook-shares-name.
func (p Prediction) renderedTwice() (found []Issue) {
	first := map[manifest.Identity]manifest.Object{}
	for _, object := range p.Applied() {
		if !p.Order.IsOrdinary(object) || object.Ref.Name() == "" || len(object.HelmHooks) > 0 {
			continue
		}
		id := manifest.IdentityOf(object.Body)
		id.Namespace = cmp.Or(id.Namespace, p.Namespace)
		earlier, taken := first[id]
		if !taken {
			first[id] = object
			continue
		}
		issue := apiserver.Issue{
			Problem: "is rendered twice",
			Fix:     "render it once, or give each its own name.",
			Passing: "This engine keeps only one of the two. Helm 3 and Flux refuse the chart.",
		}
		if earlier.Template != object.Template {
			issue.Problem += ": also by " + earlier.Template
		}
		// Helm's client patches an object that the release has, and fails to create one twice.
		_, patched := p.Standing()[object.Ref]
		byHelm := p.Semantics.StoresRelease && !p.Semantics.ServerSideApply && !patched
		byKustomize := p.Semantics.Kustomizes && earlier.Body.GetNamespace() == object.Body.GetNamespace()
		found = append(found, Issue{issue, object, byHelm || byKustomize})
	}
	return found
}
