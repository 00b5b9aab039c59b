package run

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/timeline"
)

// SkipReason says why the run cannot be made on its cluster. It is nil if it can, as far as the chart shows.
func (r *Run) SkipReason() error {
	for _, namespace := range r.namespaces {
		if slices.Contains(r.Cluster.Reserved, namespace) {
			return engine.SkipError("it writes in namespace " + namespace + ", which holds seatrial's own engines")
		}
	}
	switch objects := r.clusterObjects(); {
	case r.Cluster.Existing && r.Plan.NeedsEgressRules:
		return engine.SkipError("its pods dial dead addresses, which only seatrial's own cluster keeps in")
	case r.Cluster.Existing && r.opaque:
		return engine.SkipError("it does not render without a cluster, so seatrial cannot tell what it would create there")
	case !r.Cluster.Confined:
	case len(objects) > 0:
		return engine.SkipError(fmt.Sprintf("it has cluster-scoped objects, such as %s; --allow-cluster-scoped lets it create them", objects[0].Ref))
	case len(r.namespaces) > 1:
		return engine.SkipError("it writes in a second namespace, " + r.namespaces[1] + "; --allow-cluster-scoped lets it")
	case r.Plan.StandIn:
		return engine.SkipError("a stand-in needs a MutatingWebhookConfiguration; --allow-cluster-scoped lets seatrial create it")
	}
	return nil
}

// preflight notes what is there already, and writes nothing.
func (r *Run) preflight(ctx context.Context) (Inventory, error) {
	found := Inventory{ID: r.id, Opaque: r.opaque, Before: map[string][]types.UID{}}
	for _, object := range r.clusterObjects() {
		resource, err := r.Cluster.Client.ResourceOf(object.Body.GroupVersionKind().GroupKind())
		if err != nil {
			return Inventory{}, err
		}
		own := clusterObject{resource.GroupVersionResource, object.Ref.Name()}
		if preExisting, err := r.isPreExisting(ctx, object, own); err != nil {
			return Inventory{}, err
		} else if !preExisting {
			found.Objects = append(found.Objects, own)
		}
	}
	var shared []string
	for _, name := range r.namespaces {
		if exists, err := r.namespaceExists(ctx, name); err != nil {
			return Inventory{}, err
		} else if exists {
			shared = append(shared, name)
		} else {
			found.Namespaces = append(found.Namespaces, name)
		}
	}
	if !r.Cluster.Existing && (r.opaque || slices.Contains(r.Footprint.Objects, clusterRights)) {
		shared = append(shared, "")
	}
	for _, name := range shared {
		all, err := r.Cluster.Client.ListAll(ctx, name)
		if err != nil {
			return Inventory{}, err
		}
		found.Before[name] = slices.Collect(maps.Keys(all))
	}
	return found, nil
}

// isPreExisting refuses one that an engine would fail on, or would take over and then delete.
func (r *Run) isPreExisting(ctx context.Context, object manifest.Object, at clusterObject) (bool, error) {
	_, err := r.Cluster.Client.Metadata.Resource(at.Resource).Get(ctx, at.Name, metav1.GetOptions{})
	switch {
	case err != nil:
		return false, kube.IgnoreNotFound(err)
	case r.Cluster.Existing:
		return false, engine.SkipError(fmt.Sprintf("the cluster has %s already, and it is not seatrial's to change", object.Ref))
	case !object.FromCRDs && r.isReleased(object.Ref):
		return false, fmt.Errorf("the cluster has %s already, from an engine or a run that was kept; seatrial cluster down removes it", object.Ref)
	}
	return true, nil
}

func (r *Run) isReleased(ref timeline.Ref) bool {
	for i, objects := range r.prerendered {
		if _, held := objects.Find(ref); held && r.Plan.Steps[i].Action.ByEngine() {
			return true
		}
	}
	return false
}
