package run

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Inventory says where a run may leave objects, and how to tell that one is its own.
// It is known before the run's first write, so that another process could clean up.
type Inventory struct {
	ID string
	// Namespaces are those that the run creates.
	Namespaces []string
	// Objects are its cluster-scoped ones that were not there before.
	Objects []clusterObject
	// Before holds the objects of each other namespace that it writes in, and under "" the cluster-scoped ones if its pods may make any.
	Before map[string][]types.UID
	// FormerLabels holds, by namespace, what the labels were that the run sets on one that it did not create.
	FormerLabels map[string]labelPatch `json:",omitempty"`
	// Reserved lists the namespaces of the engines, which clean up after themselves.
	Reserved []string

	// Audit is where the audit log ended when the run began.
	Audit kube.AuditMark
	// Rendered lists the objects of its manifests, and Releases its Helm releases.
	Rendered []renderedObject
	Releases []types.NamespacedName
	// UsesKubectl marks a run whose engine has the same field manager as a person's kubectl.
	UsesKubectl bool

	// KeepFinalizers marks the user's cluster, where a finalizer may stand for clean-up that matters.
	KeepFinalizers bool

	// Tell, if set, is told what stays.
	Tell func(text string) `json:"-"`
	// spared lists the objects of Before that are in a namespace.
	spared []kube.Entry
}

type clusterObject struct {
	Resource schema.GroupVersionResource
	Name     string
}

// renderedObject has the namespace that an engine would give it, even if its kind has none.
type renderedObject struct {
	Kind            schema.GroupKind
	Namespace, Name string
	GenerateName    string `json:",omitempty"`
	// Claims names the claim templates of a StatefulSet.
	Claims []string `json:",omitempty"`
}

// strip selects the finalizers that the clean-up takes off an object. It is nil if it may take off none.
// Even on the user's cluster, the run's own CRDs and cluster-scoped custom resources must go, as --allow-cluster-scoped says: their operator goes too.
func (r Inventory) strip(entry kube.Entry) func(finalizer string) bool {
	if r.KeepFinalizers && entry.Resource != kube.CRDs && (entry.Namespace != "" || !manifest.IsCustomGroup(entry.Resource.Group)) {
		return nil
	}
	return isCustomFinalizer
}

func isCustomFinalizer(name string) bool { return !facts.IsBuiltInFinalizer(name) }

// hasCustomFinalizers looks at pod and claim templates too.
func hasCustomFinalizers(object manifest.Object) bool {
	inTemplate := func(path string) bool { return strings.HasSuffix(path, ".metadata.finalizers") }
	return slices.ContainsFunc(object.Body.GetFinalizers(), isCustomFinalizer) || slices.ContainsFunc(slices.Collect(maps.Keys(object.Fields)), inTemplate)
}

func (r Inventory) preExisting() map[types.UID]bool {
	all := map[types.UID]bool{}
	for _, before := range r.Before {
		for _, uid := range before {
			all[uid] = true
		}
	}
	return all
}

// Author signs the run's writes, after Prerender. Execute's context must carry it, or the audit log tells the run from nobody else.
func (r *Run) Author() kube.Author {
	return kube.Author{Run: r.id, Spares: func(namespace, resource, name string) bool { return r.inventory.spares(namespace, resource, name) }}
}

func (r Inventory) spares(namespace, resource, name string) bool {
	return slices.ContainsFunc(r.spared, func(e kube.Entry) bool {
		return e.Namespace == namespace && e.Resource.Resource == resource && e.Name == name
	})
}
