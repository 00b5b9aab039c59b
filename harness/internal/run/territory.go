package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// territory is what a run may delete when it ends.
type territory struct {
	// created lists the namespaces that did not exist before the run.
	created []string
	// strangers says, of each cluster-scoped object of the chart, whether it was there before the run.
	strangers map[timeline.Ref]bool
	// before is a census of each other namespace that the run writes in, and under "" of the cluster's scope if its pods may write there.
	before map[string]map[types.UID]kube.Entry
}

// Unfit says why the run cannot be made on its cluster. It is nil if it can, as far as the chart shows.
func (r *Run) Unfit() error {
	for _, namespace := range r.namespaces {
		if slices.Contains(r.Cluster.Reserved, namespace) {
			return engine.Unfit("it writes in namespace " + namespace + ", which holds seatrial's own engines")
		}
	}
	switch objects := r.clusterObjects(); {
	case !r.Cluster.Confined:
	case len(objects) > 0:
		return engine.Unfit(fmt.Sprintf("it has cluster-scoped objects, such as %s; --allow-cluster-scoped lets it create them", objects[0].Ref))
	case len(r.namespaces) > 1:
		return engine.Unfit("it writes in a second namespace, " + r.namespaces[1] + "; --allow-cluster-scoped lets it")
	case r.Plan.StandIn:
		return engine.Unfit("a stand-in needs a MutatingWebhookConfiguration; --allow-cluster-scoped lets seatrial create it")
	}
	return nil
}

// survey notes what is there already, and writes nothing.
func (r *Run) survey(ctx context.Context) (found territory, err error) {
	found = territory{strangers: map[timeline.Ref]bool{}, before: map[string]map[types.UID]kube.Entry{}}
	for _, object := range r.clusterObjects() {
		if found.strangers[object.Ref], err = r.isStranger(ctx, object); err != nil {
			return territory{}, err
		}
	}
	for _, name := range r.namespaces {
		exists, err := r.namespaceExists(ctx, name)
		if exists {
			found.before[name], err = r.Cluster.Client.Census(ctx, name)
		}
		if err != nil {
			return territory{}, err
		}
	}
	if !r.Cluster.Existing && slices.Contains(r.Footprint.Objects, clusterRights) {
		found.before[""], err = r.Cluster.Client.Census(ctx, "")
	}
	return found, err
}

// isStranger refuses one that an engine would fail on, or would take over and then delete.
func (r *Run) isStranger(ctx context.Context, object manifest.Object) (bool, error) {
	objects, err := r.Cluster.Client.In("", object.Body.GroupVersionKind().GroupKind())
	if err == nil {
		_, err = objects.Get(ctx, object.Ref.Name(), metav1.GetOptions{})
	}
	switch {
	case err != nil:
		return false, kube.IgnoreNotFound(err)
	case r.Cluster.Existing:
		return false, engine.Unfit(fmt.Sprintf("the cluster has %s already, and it is not seatrial's to change", object.Ref))
	case !object.FromCRDs && r.isReleased(object.Ref):
		return false, fmt.Errorf("the cluster has %s already, from an engine or a run that was kept; seatrial cluster down removes it", object.Ref)
	}
	return true, nil
}

func (r *Run) isReleased(ref timeline.Ref) bool {
	for i, objects := range r.studies {
		if _, held := objects.Find(ref); held && r.Plan.Steps[i].Action.ByEngine() {
			return true
		}
	}
	return false
}

func (t territory) bystanders() map[types.UID]bool {
	all := map[types.UID]bool{}
	for _, census := range t.before {
		for uid := range census {
			all[uid] = true
		}
	}
	return all
}

// deleteClusterObjects waits for each to go, since the next run may want the same name.
func (r *Run) deleteClusterObjects(ctx context.Context) error {
	var group errgroup.Group
	for _, object := range r.clusterObjects() {
		if stranger, checked := r.strangers[object.Ref]; stranger || !checked {
			continue
		}
		group.Go(func() error {
			resource, err := r.Cluster.Client.ResourceOf(object.Body.GroupVersionKind().GroupKind())
			if err == nil {
				err = r.Cluster.Client.Remove(ctx, resource.GroupVersionResource, types.NamespacedName{Name: object.Ref.Name()})
			}
			if err != nil && !meta.IsNoMatchError(err) {
				return fmt.Errorf("deleting %s: %w", object.Ref, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// sweep deletes what has appeared since each census. In the cluster's scope that is only what pods made: the rest may be other runs'.
func (r *Run) sweep(ctx context.Context) error {
	notAPod := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && (timeline.Event{Manager: entry.Manager}.ByEngine() ||
			slices.Contains([]string{kube.Manager, "kube-apiserver", "kube-controller-manager", "kubelet"}, entry.Manager))
	}
	var errs []error
	for namespace, before := range r.before {
		now, err := r.Cluster.Client.Census(ctx, namespace)
		errs = append(errs, err)
		for uid, entry := range now {
			_, wasThere := before[uid]
			others := namespace == "" && (len(entry.ManagedFields) == 0 || slices.ContainsFunc(entry.ManagedFields, notAPod))
			if !wasThere && !others && metav1.GetControllerOf(&entry) == nil {
				errs = append(errs, r.Cluster.Client.Remove(ctx, entry.Resource, types.NamespacedName{Namespace: namespace, Name: entry.Name}))
			}
		}
	}
	return errors.Join(errs...)
}
