package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// PodSecurity is what the repository has a namespace enforce. An empty name is the release's own.
// Where it gives that name several levels, as for several clusters, the lowest holds, so that no pod is refused in error.
func (r *Release) PodSecurity(namespace string) (lowest apiserver.PodSecurity, err error) {
	name := cmp.Or(namespace, r.Namespace)
	for i, written := range r.labelsOf(name) {
		enforced, mistakes := apiserver.PodSecurityOf(written)
		if len(mistakes) > 0 {
			return enforced, fmt.Errorf("the API server would refuse namespace %s: %w", name, mistakes.ToAggregate())
		}
		if i == 0 || enforced.IsBelow(lowest) {
			lowest = enforced
		}
	}
	return lowest, nil
}

// labelsOf lists the labels of each Namespace of that name, or of those alone that were built together with the release.
// They go over the labels that an Application gives the namespace which it creates.
func (r *Release) labelsOf(namespace string) []labels.Set {
	var managed labels.Set
	if namespace == r.Namespace {
		managed = r.managedLabels()
	}
	named := lists.Filter(slices.Concat(r.Neighbors.OfKind("Namespace"), r.StrayNamespaces), func(o checkout.Object) bool { return o.Is("", "Namespace") && o.GetName() == namespace })
	if len(named) == 0 {
		return []labels.Set{managed}
	}
	if together := lists.Filter(named, func(o checkout.Object) bool { return slices.Equal(o.Trail, r.Definition.Trail) }); len(together) > 0 {
		named = together
	}
	return lists.Map(named, func(o checkout.Object) labels.Set { return labels.Merge(managed, o.GetLabels()) })
}

// managedLabels are those of managedNamespaceMetadata, which Argo CD reads only together with CreateNamespace=true.
func (r *Release) managedLabels() map[string]string {
	var spec struct {
		SyncPolicy struct {
			SyncOptions              []string
			ManagedNamespaceMetadata struct{ Labels map[string]string }
		}
	}
	if json.Unmarshal(r.Settings.Application, &spec) != nil || !slices.Contains(spec.SyncPolicy.SyncOptions, "CreateNamespace=true") {
		return nil
	}
	return spec.SyncPolicy.ManagedNamespaceMetadata.Labels
}
