package apply

import (
	"cmp"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// largestRequest is the API server's limit, in bytes.
const largestRequest = 3 << 20

func sayingIssue(f rules.Finding, object manifest.Object, issue apiserver.Issue) rules.Finding {
	return f.Say("%s %s.", facts.At(object), issue.Problem).WithFix("%s", issue.Fix)
}

// foreseenIssues gathers the issues that a step would meet, by whether its engine would refuse them.
func foreseenIssues(p facts.Prediction) (refused, tolerated *mistakes[apiserver.Issue]) {
	refused, tolerated = new(mistakes[apiserver.Issue]), new(mistakes[apiserver.Issue])
	note := func(object manifest.Object, issue apiserver.Issue, refuses bool) {
		key := apiserver.Issue{Problem: issue.Problem, Fix: issue.Fix, Passing: issue.Passing, RefusedBy: issue.RefusedBy}
		if refuses {
			refused.add(key, object, issue.Field)
		} else {
			tolerated.add(key, object, issue.Field)
		}
	}
	applied := p.Applied()
	cluster, _ := version.ParseGeneric(p.Kubernetes) // nil if it is not known
	standing := sync.OnceValue(p.Standing)
	// Kustomize reads every template, whether or not this step would create its objects.
	if p.Semantics.Kustomizes && p.Deploys() && len(applied) > 0 {
		for _, object := range p.Manifest {
			for _, issue := range apiserver.Issues(object) {
				if stopsKustomize(issue) && !object.FromCRDs {
					note(object, issue, true)
				}
			}
		}
	}
	for _, object := range applied {
		for _, issue := range apiserver.Issues(object) {
			if stopsKustomize(issue) && (p.Semantics.Kustomizes || object.FromCRDs) {
				continue
			}
			_, stands := standing()[object.Ref]
			if refused := refuses(p, object, issue, stands); refused || issue.Passing != "" {
				note(object, issue, refused)
			}
		}
		if cluster != nil {
			if issue, unserved := apiserver.UnservedKind(object, cluster); unserved {
				note(object, issue, true)
			}
		}
		if object.Size > largestRequest {
			note(object, apiserver.Issue{
				Problem: fmt.Sprintf("is %d KiB as JSON, and the API server takes at most %d", object.Size/kibibyte, largestRequest/kibibyte),
				Fix:     "split it, or leave out its longest texts.",
			}, true)
		}
	}
	for _, u := range p.Updates() {
		if keepsRollingUpdate(p, u) {
			note(u.New, staleRollingUpdate(), true)
		}
	}
	for _, twins := range renderedTwice(p, applied) {
		issue := apiserver.Issue{
			Problem: "is rendered twice: also by " + twins.Old.Template,
			Fix:     "render it once, or give each its own name.",
			Passing: "This engine keeps only one of the two. Helm 3 and Flux refuse the chart.",
		}
		if twins.Old.Template == twins.New.Template {
			issue.Problem = "is rendered twice"
		}
		// Helm's client patches an object that the release has, and fails to create one twice.
		_, patched := standing()[twins.New.Ref]
		byKustomize := p.Semantics.Kustomizes && twins.Old.Body.GetNamespace() == twins.New.Body.GetNamespace()
		note(twins.New, issue, byKustomize || p.Semantics.StoresRelease && !p.Semantics.ServerSideApply && !patched)
	}
	return refused, tolerated
}

// renderedTwice lists the ordinary objects that would overwrite another. With a hook, that is hook-shares-name.
func renderedTwice(p facts.Prediction, objects manifest.Manifest) (twins []facts.Update) {
	type identity struct {
		ref              timeline.Ref
		group, namespace string
	}
	first := map[identity]manifest.Object{}
	for _, object := range objects {
		if !p.Order.IsOrdinary(object) || object.Ref.Name() == "" || len(object.HelmHooks) > 0 || object.Body == nil {
			continue
		}
		id := identity{object.Ref, object.Body.GroupVersionKind().Group, cmp.Or(object.Body.GetNamespace(), p.Namespace)}
		if earlier, taken := first[id]; taken {
			twins = append(twins, &facts.Change{Old: earlier, New: object})
		} else {
			first[id] = object
		}
	}
	return twins
}

// keepsRollingUpdate holds if a change to the strategy Recreate leaves the defaults of rollingUpdate, which no field manager owns, in the object.
func keepsRollingUpdate(p facts.Prediction, u facts.Update) bool {
	const strategy = "spec.strategy."
	owned := u.Old.Fields[strategy+"rollingUpdate.maxSurge"] != "" || u.Old.Fields[strategy+"rollingUpdate.maxUnavailable"] != ""
	return u.New.Ref.Kind() == "Deployment" && u.New.Fields[strategy+"type"] == "Recreate" && u.Old.Fields[strategy+"type"] != "Recreate" &&
		!owned && p.Order.IsOrdinary(u.New) && p.AppliesOnServer(u.New)
}

func staleRollingUpdate() apiserver.Issue {
	return apiserver.Issue{
		Problem: "changes its strategy to Recreate, while the live object keeps the defaults of rollingUpdate",
		Fix:     "first release a version that writes out maxSurge and maxUnavailable, so that the engine owns them and can remove them. Or patch the live strategy before the upgrade.",
		Field:   "spec.strategy.type", RefusedBy: apiserver.ServerSideApply,
	}
}
