package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/timeline"
)

// deleteLimit bounds the requests that start the deletion of a run's namespaces.
const deleteLimit = 10 * time.Second

const provisionedBy = "pv.kubernetes.io/provisioned-by"

// Inventory is the clean-up inventory: what a run may leave in its cluster. It is known before the run's first write, so that another process could clean up.
type Inventory struct {
	ID string
	// Namespaces are those that the run creates.
	Namespaces []string
	// Objects are its cluster-scoped ones that were not there before.
	Objects []clusterObject
	// Before holds the objects of each other namespace that it writes in, and under "" the cluster-scoped ones if its pods may make any.
	Before map[string][]types.UID
	// Opaque marks a run that could not list its objects, and went alone. What any engine made meanwhile is then its own.
	Opaque bool
	// KeepFinalizers marks the user's cluster, where a finalizer may stand for clean-up that matters.
	KeepFinalizers bool
	// HasFinalizers marks a run whose charts set finalizers that Kubernetes does not remove.
	HasFinalizers bool
}

type clusterObject struct {
	Resource schema.GroupVersionResource
	Name     string
}

// Clear starts to delete it all. The engine must have let go of the release.
func (r Inventory) Clear(ctx context.Context, client *kube.Client) error {
	// The chart's webhooks, and its pods' rights, go first. Each is waited for, since the next run may want the same name.
	var group sync.WaitGroup
	errs := make([]error, len(r.Objects))
	for i, object := range r.Objects {
		group.Go(func() {
			if err := client.Remove(ctx, object.Resource, types.NamespacedName{Name: object.Name}, r.strip(object.Resource)); err != nil {
				errs[i] = fmt.Errorf("deleting %s %s: %w", object.Resource.Resource, object.Name, err)
			}
		})
	}
	group.Wait()
	// An object that would not go may have used up the time, and must not keep the namespaces' pods running.
	deleting, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteLimit)
	defer cancel()
	for _, name := range r.Namespaces {
		errs = append(errs, kube.IgnoreNotFound(client.Typed.CoreV1().Namespaces().Delete(deleting, name, metav1.DeleteOptions{})))
		// Searching a namespace takes a request for each kind. Finalizers that pods have added are found later, by AwaitGone.
		if r.HasFinalizers && !r.KeepFinalizers {
			errs = append(errs, client.StripFinalizersIn(ctx, name, isCustomFinalizer))
		}
	}
	return errors.Join(append(errs, r.sweep(ctx, client))...)
}

// strip selects the finalizers that the clean-up takes off. It is nil if it may take off none.
// Even on the user's cluster, the run's own CRDs and cluster-scoped custom resources must go, as --allow-cluster-scoped says: their operator goes too.
func (r Inventory) strip(resource schema.GroupVersionResource) func(finalizer string) bool {
	if r.KeepFinalizers && resource.Resource != "customresourcedefinitions" && !manifest.IsCustomGroup(resource.Group) {
		return nil
	}
	return isCustomFinalizer
}

func isCustomFinalizer(name string) bool { return !manifest.IsBuiltInFinalizer(name) }

// hasCustomFinalizers looks at pod and claim templates too.
func hasCustomFinalizers(object manifest.Object) bool {
	inTemplate := func(path string) bool { return strings.HasSuffix(path, ".metadata.finalizers") }
	return slices.ContainsFunc(object.Body.GetFinalizers(), isCustomFinalizer) || slices.ContainsFunc(slices.Collect(maps.Keys(object.Fields)), inTemplate)
}

// sweep deletes what has appeared since the run began. In the cluster's scope that is only what pods made: the rest may be other runs'.
func (r Inventory) sweep(ctx context.Context, client *kube.Client) error {
	notAPod := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && (timeline.Event{Manager: entry.Manager}.ByEngine() && !r.Opaque ||
			slices.Contains([]string{kube.Manager, "kube-apiserver", "kube-controller-manager", "kubelet"}, entry.Manager))
	}
	var errs []error
	for namespace, before := range r.Before {
		now, err := client.ListAll(ctx, namespace)
		errs = append(errs, err)
		for uid, entry := range now {
			others := namespace == "" && (len(entry.ManagedFields) == 0 || slices.ContainsFunc(entry.ManagedFields, notAPod))
			// A provisioner's volume may be any run's, and goes with its claim.
			others = others || metav1.HasAnnotation(entry.ObjectMeta, provisionedBy)
			if !slices.Contains(before, uid) && !others && metav1.GetControllerOf(&entry) == nil {
				errs = append(errs, client.Remove(ctx, entry.Resource, types.NamespacedName{Namespace: namespace, Name: entry.Name}, r.strip(entry.Resource)))
			}
		}
	}
	return errors.Join(errs...)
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
