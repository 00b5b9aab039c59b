package apply

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// largestRequest is the API server's limit, in bytes.
const largestRequest = 3 << 20

func sayingIssue(f rules.Finding, object manifest.Object, issue manifest.Issue) rules.Finding {
	return f.Say("%s %s.", evidence.At(object), issue.Problem).WithFix("%s", issue.Fix)
}

// foreseenIssues gathers the issues that a step would meet, by whether its engine would refuse them.
func foreseenIssues(p evidence.Prediction) (refused, tolerated *mistakes[manifest.Issue]) {
	refused, tolerated = new(mistakes[manifest.Issue]), new(mistakes[manifest.Issue])
	note := func(object manifest.Object, issue manifest.Issue, refuses bool) {
		key := manifest.Issue{Problem: issue.Problem, Fix: issue.Fix, Passing: issue.Passing, RefusedBy: issue.RefusedBy}
		if refuses {
			refused.add(key, object, issue.Field)
		} else {
			tolerated.add(key, object, issue.Field)
		}
	}
	applied := p.Applied()
	// Kustomize reads every template, whether or not this step would create its objects.
	if p.Semantics.Kustomizes && p.Deploys() && len(applied) > 0 {
		for _, object := range p.Manifest {
			for _, issue := range object.Issues {
				if issue.RefusedBy == manifest.Kustomize && !object.FromCRDs {
					note(object, issue, true)
				}
			}
		}
	}
	for _, object := range applied {
		for _, issue := range object.Issues {
			switch {
			case issue.RefusedBy != manifest.Kustomize:
				note(object, issue, issue.RefusedBy == manifest.APIServer || issue.RefusedBy == manifest.ServerSideApply && p.AppliesOnServer(object))
			case !p.Semantics.Kustomizes && !object.FromCRDs:
				note(object, issue, false)
			}
		}
		if object.Size > largestRequest {
			note(object, manifest.Issue{
				Problem: fmt.Sprintf("is %d KiB as JSON, and the API server takes at most %d", object.Size/kibibyte, largestRequest/kibibyte),
				Fix:     "split it, or leave out its longest texts.",
			}, true)
		}
	}
	// Helm's client creates each object, and fails on one that exists.
	refusesTwins := p.Semantics.Kustomizes || p.Semantics.StoresRelease && !p.Semantics.ServerSideApply
	for _, twins := range renderedTwice(p, applied) {
		issue := manifest.Issue{
			Problem: "is rendered twice: also by " + twins.Old.Template,
			Fix:     "render it once, or give each its own name.",
			Passing: "This engine keeps only one of the two. Helm 3 and Flux refuse the chart.",
		}
		if twins.Old.Template == twins.New.Template {
			issue.Problem = "is rendered twice"
		}
		note(twins.New, issue, refusesTwins)
	}
	return refused, tolerated
}

// renderedTwice lists the ordinary objects that would overwrite another. With a hook, that is hook-shares-name.
func renderedTwice(p evidence.Prediction, objects manifest.Manifest) (twins []evidence.Update) {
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
			twins = append(twins, evidence.Update{Old: earlier, New: object})
		} else {
			first[id] = object
		}
	}
	return twins
}
