package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/timeline"
)

// PodSecurity is what the repository has a namespace enforce. An empty name is the release's own.
// A Namespace among the neighbors goes over the labels that an Application gives the namespace which it creates.
func (r *Release) PodSecurity(namespace string) (apiserver.PodSecurity, error) {
	name := cmp.Or(namespace, r.Namespace)
	var all labels.Set
	if name == r.Namespace {
		all = r.managedLabels()
	}
	if neighbor, found := r.neighbor(timeline.NewRef("Namespace", name), ""); found {
		all = labels.Merge(all, neighbor.GetLabels())
	}
	enforced, mistakes := apiserver.PodSecurityOf(all)
	if len(mistakes) > 0 {
		return enforced, fmt.Errorf("the API server would refuse namespace %s: %w", name, mistakes.ToAggregate())
	}
	return enforced, nil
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
