package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Footprint is what a run holds outside its namespace.
type Footprint struct {
	// Objects are its cluster-scoped objects, sorted. Two runs that share one must take turns.
	Objects []timeline.Ref
}

// HasCRDs reports whether the run changes the API itself.
func (f Footprint) HasCRDs() bool {
	return slices.ContainsFunc(f.Objects, func(ref timeline.Ref) bool { return ref.Kind() == "CustomResourceDefinition" })
}

// Overlaps reports whether two runs would fight over an object.
func (f Footprint) Overlaps(other Footprint) bool {
	return slices.ContainsFunc(f.Objects, func(ref timeline.Ref) bool { return slices.Contains(other.Objects, ref) })
}

func (r *Run) footprint() Footprint { return Footprint{r.clusterObjects().Refs()} }

func (r *Run) clusterObjects() manifest.Manifest {
	var objects manifest.Manifest
	for _, object := range r.everyObject() {
		resource, err := r.Cluster.Client.ResourceOf(object.Body.GroupVersionKind().GroupKind())
		if _, listed := objects.Find(object.Ref); err == nil && !resource.Namespaced && !listed {
			objects = append(objects, object)
		}
	}
	return objects
}

// noteStrangers remembers the chart's cluster-scoped objects that were there before the run, which are not ours to delete.
func (r *Run) noteStrangers(ctx context.Context) error {
	r.strangers = map[timeline.Ref]bool{}
	for _, object := range r.clusterObjects() {
		objects, err := r.Cluster.Client.In("", object.Body.GroupVersionKind().GroupKind())
		if err == nil {
			_, err = objects.Get(ctx, object.Ref.Name(), metav1.GetOptions{})
		}
		if kube.IgnoreNotFound(err) != nil {
			r.strangers = nil
			return err
		}
		r.strangers[object.Ref] = err == nil
	}
	return nil
}

// deleteClusterObjects waits for each to go, since the next run may want the same name.
func (r *Run) deleteClusterObjects(ctx context.Context) error {
	var errs []error
	for _, object := range r.clusterObjects() {
		if stranger, checked := r.strangers[object.Ref]; stranger || !checked {
			continue
		}
		objects, err := r.Cluster.Client.In("", object.Body.GroupVersionKind().GroupKind())
		if err == nil {
			err = objects.Delete(ctx, object.Ref.Name(), metav1.DeleteOptions{})
		}
		if err == nil {
			err = kube.UntilGone(ctx, objects, object.Ref.Name())
		}
		if kube.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
			errs = append(errs, fmt.Errorf("deleting %s: %w", object.Ref, err))
		}
	}
	if r.footprint().HasCRDs() {
		r.Cluster.Client.ForgetKinds()
	}
	return errors.Join(errs...)
}
