package release

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Applied finds the object that the repository now applies in the place of an earlier one.
type Applied func(earlier checkout.Object) (checkout.Object, bool)

// IsReplacedBy reports whether the same definition now makes another release. Argo CD knows no release, so to it a new name is an upgrade.
func (r *Release) IsReplacedBy(next *Release) bool {
	if r.Tool == ArgoCD {
		return r.Namespace != next.Namespace
	}
	storage := func(r *Release) string { return r.Definition.Text("spec", "storageNamespace") }
	return r.ReleaseName != next.ReleaseName || r.Namespace != next.Namespace || storage(r) != storage(next) || r.hasOtherChart(next)
}

// hasOtherChart goes by the name in a Helm repository. A folder or an artifact may move and keep its chart.
func (r *Release) hasOtherChart(next *Release) bool {
	return r.Chart.Ref.Repo != "" && next.Chart.Ref.Repo != "" && path.Base(r.Chart.Ref.Chart) != path.Base(next.Chart.Ref.Chart)
}

// IsOrphanOf holds for a release whose files are still there, though what applied them no longer does. They only look like an entry point.
func (r *Release) IsOrphanOf(earlier *Release) bool {
	top := &r.Definition
	for top.Owner != nil {
		top = top.Owner
	}
	wasApplied := false
	for o := &earlier.Definition; o != nil; o = o.Owner {
		if o.String() == top.String() {
			wasApplied = o.Owner != nil
		}
	}
	return wasApplied
}

// DeletedNamespace finds the release's Namespace, if the repository applied it and now prunes it.
func (r *Release) DeletedNamespace(now Applied) (checkout.Object, bool) {
	namespace, existed := r.Neighbor(timeline.NewRef("Namespace", r.Namespace), "")
	if _, stays := now(namespace); !existed || stays || namespace.Owner == nil {
		return namespace, false
	}
	return namespace, WhyNotDeleted(namespace, now) == ""
}

// WhyStaysBeside is empty if the engine takes a release away when its definition comes to make the next one.
func (r *Release) WhyStaysBeside(next *Release) string {
	if r.Tool == ArgoCD && !isTrue(next.Definition, "spec", "syncPolicy", "automated", "prune") {
		return fmt.Sprintf("%s does not prune by itself", next.Definition)
	}
	return whyKeepsObjects(next.Definition, false)
}

// WhyStays is empty if the engine uninstalls a release that the repository no longer defines.
func (r *Release) WhyStays(now Applied) string {
	if next, isThere := now(r.Definition); isThere && r.Tool == ArgoCD {
		return r.WhyStaysBeside(&Release{Definition: next}) // it has lost one of its sources
	} else if isThere {
		return "another part of the repository applies it"
	}
	return cmp.Or(WhyNotDeleted(r.Definition, now), whyKeepsObjects(r.Definition, true))
}

// WhyNotDeleted is empty if an object that has left the repository leaves the cluster too. One that was applied by hand is taken to be deleted so.
func WhyNotDeleted(o checkout.Object, now Applied) string {
	if o.Owner == nil {
		return ""
	}
	owner, stays := now(*o.Owner)
	if !stays {
		owner = *o.Owner
	}
	marked := func(key, value string) bool { return o.GetAnnotations()[key] == value || o.GetLabels()[key] == value }
	hasOption := func(option string) bool { return strings.Contains(o.GetAnnotations()[manifest.SyncOptions], option) }
	// An owner may see the commit before it gets its own new spec from it.
	prunes := func(fields ...string) bool { return isTrue(owner, fields...) || isTrue(*o.Owner, fields...) }
	switch kind := owner.GetKind(); {
	case kind == "Kustomization" && marked("kustomize.toolkit.fluxcd.io/prune", "disabled"), kind == "ResourceSet" && marked("fluxcd.controlplane.io/prune", "disabled"),
		kind == "Application" && (stays && hasOption("Prune=false") || !stays && hasOption("Delete=false")):
		return fmt.Sprintf("%s is marked not to be pruned", o)
	case !stays:
		return cmp.Or(WhyNotDeleted(owner, now), whyKeepsObjects(owner, true))
	case kind == "Kustomization" && !prunes("spec", "prune"):
		return fmt.Sprintf("%s does not prune", owner)
	case kind == "Application" && !prunes("spec", "syncPolicy", "automated", "prune"):
		return fmt.Sprintf("%s does not prune by itself", owner)
	case kind == "ApplicationSet" && slices.Contains([]string{"create-only", "create-update"}, owner.Text("spec", "syncPolicy", "applicationsSync")):
		return fmt.Sprintf("%s deletes no Application", owner)
	}
	return ""
}

// whyKeepsObjects is empty if a definition's controller deletes what it has made, when the definition is deleted or makes something else.
func whyKeepsObjects(o checkout.Object, isDeleted bool) string {
	switch kind, policy := o.GetKind(), o.Text("spec", "deletionPolicy"); {
	case isTrue(o, "spec", "suspend"):
		return fmt.Sprintf("%s is suspended", o)
	case !isDeleted:
	case kind == "Kustomization" && (policy == "Orphan" || (policy == "" || policy == "MirrorPrune") && !isTrue(o, "spec", "prune")):
		return fmt.Sprintf("%s leaves its objects when it is deleted", o)
	case kind == "Application" && !cascades(o):
		return fmt.Sprintf("%s has no finalizer that deletes its resources", o)
	}
	return ""
}

// cascades holds for an Application with Argo CD's finalizer. An ApplicationSet adds that unless it is told not to.
func cascades(application checkout.Object) bool {
	if set := application.Owner; set != nil && set.GetKind() == "ApplicationSet" && !isTrue(*set, "spec", "syncPolicy", "preserveResourcesOnDeletion") {
		return true
	}
	return slices.ContainsFunc(application.GetFinalizers(), func(name string) bool { return strings.HasPrefix(name, "resources-finalizer.argocd.argoproj.io") })
}

func isTrue(o checkout.Object, fields ...string) bool {
	value, _, _ := unstructured.NestedBool(o.Object, fields...)
	return value
}
