package facts

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// CRDs lists those by which the API server judges the step's custom resources, each once.
func (e Step) CRDs() manifest.Manifest {
	// A step that has been taken shows which of crds/ it left as they were.
	left := lists.Filter(e.Previous, func(o manifest.Object) bool {
		return o.FromCRDs && e.Claim != "" && e.Record == nil && !e.Events.Has(o.Ref, timeline.Changed)
	})
	return slices.Concat(e.UntouchedCRDs, left.ParentsFirst(), e.Manifest.ParentsFirst(), e.Supplied).CRDs()
}

// Untouched lists those of the cluster's CRDs that the step does not write, whatever the chart has in their place.
func (p Prediction) Untouched(crds manifest.Manifest) manifest.Manifest {
	written := map[string]bool{}
	for _, crd := range p.Manifest.CRDs() {
		written[crd.Body.GetName()] = p.Deploys() && (p.sends(crd) && (!crd.FromCRDs || p.overwritesCRDs()) || p.HookApplies(crd))
	}
	return lists.Filter(crds, func(crd manifest.Object) bool { return !written[crd.Body.GetName()] })
}

var speaksOfCRDs = lazily(`(?i)crd|customresourcedefinition`)

// HookApplies reports whether a hook of this step writes a CRD of crds/: a copy of it, or a program that is about CRDs and may change that one.
func (e Step) HookApplies(crd manifest.Object) bool {
	request := Request{Verbs: []string{"patch", "update"}, Resources: []string{"customresourcedefinitions.apiextensions.k8s.io"}, Name: crd.Ref.Name()}
	return crd.FromCRDs && slices.ContainsFunc(once(e, "hooks about CRDs", e.hooksAboutCRDs), func(hook manifest.Object) bool {
		return hook.Ref == crd.Ref || e.Grants().Allow(hook, request)
	})
}

// hooksAboutCRDs leaves out a program that makes certificates, which changes only a CRD's CA.
func (e Step) hooksAboutCRDs() manifest.Manifest {
	return e.Where(func(hook manifest.Object) bool {
		if !e.Order.IsHook(hook) || e.Order.Phase(hook, e.Action) == lifecycle.Never {
			return false
		}
		return IsCRD(hook.Ref) || slices.ContainsFunc(e.Programs(hook), func(p *Program) bool {
			return !p.MakesCertificates() && speaksOfCRDs().MatchString(hook.Ref.Name()+" "+p.Name+" "+p.Image+" "+p.command)
		})
	})
}

// overwritesCRDs reports whether a CRD of crds/ takes the place of one that the cluster has.
func (p Prediction) overwritesCRDs() bool {
	switch {
	case p.Action == result.Install && p.Semantics.ServerSideApply:
		return true
	case p.Action == result.Rollback && p.Semantics.RollsBack():
		return false
	}
	return p.Semantics.CRDs == lifecycle.ReplaceCRDs || p.Semantics.CRDs == lifecycle.ManageCRDs
}

// Undefined lists those of Unserved whose kind has no CRD in any version. A CRD that lacks only the version has the API server refuse them.
func (e Step) Undefined() []state.Unserved {
	crds := e.CRDs()
	return lists.Filter(e.Unserved, func(u state.Unserved) bool { return !defines(crds, KindOf(u).GroupKind()) })
}

// KindOf is the kind that the cluster does not serve.
func KindOf(u state.Unserved) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(u.APIVersion, u.Object.Kind())
}

func defines(crds manifest.Manifest, kind schema.GroupKind) bool {
	return slices.ContainsFunc(crds, func(crd manifest.Object) bool { return crd.Defines() == kind })
}

// Schemaless lists the kinds of which only the metadata can be checked, but for those whose CRD is the chart's own, and is refused.
func (p Prediction) Schemaless() (kinds []schema.GroupVersionKind) {
	own := p.Manifest.CRDs()
	for _, o := range p.Applied() {
		if kind := o.Body.GroupVersionKind(); p.Server().Review(o).Schemaless && !defines(own, kind.GroupKind()) {
			kinds = append(kinds, kind)
		}
	}
	return lists.Unique(kinds)
}

// KindName is a kind with its apiVersion, for a message.
func KindName(kind schema.GroupVersionKind) string {
	return kind.Kind + " (" + kind.GroupVersion().String() + ")"
}

// CuredBy picks the issues that a CRD's resources would not have if that CRD were in force, in a version of Kubernetes.
func CuredBy(crd manifest.Object, kubernetes string, issues []Issue) []Issue {
	server := apiserver.New(kubernetes, manifest.Manifest{crd})
	return lists.Filter(issues, func(issue Issue) bool {
		if issue.Field == "" || issue.Object.Body.GroupVersionKind().GroupKind() != crd.Defines() {
			return false
		}
		review := server.Review(issue.Object)
		return !review.Schemaless && len(review.Issues) == 0
	})
}
