package run

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// inspect reads the live objects that were asked for, whether or not the chart holds them.
func (s *stepRunner) inspect(ctx context.Context) (found manifest.Manifest, err error) {
	for _, pattern := range s.Inspect[s.index] {
		kind, err := s.kindOf(pattern)
		if meta.IsNoMatchError(err) {
			continue // then no such object exists
		}
		if err != nil {
			return nil, err
		}
		for _, namespace := range s.namespaces {
			objects, err := s.Cluster.Client.In(namespace, kind)
			if err != nil {
				return nil, err
			}
			list, err := objects.List(ctx, metav1.ListOptions{})
			if err != nil {
				return nil, err
			}
			for _, item := range list.Items {
				ref := s.names.Ref(manifest.IdentityOf(&item))
				if _, listed := found.Find(ref); !listed && item.GetDeletionTimestamp() == nil && pattern.Matches(ref) {
					found = append(found, manifest.Object{Ref: ref, Body: &item})
				}
			}
		}
	}
	return found, nil
}

// kindOf takes the group from the chart, where that has the kind.
func (r *Run) kindOf(ref timeline.Ref) (schema.GroupKind, error) {
	for _, object := range r.everyObject() {
		if ref.Matches(object.Ref) {
			return object.Body.GroupVersionKind().GroupKind(), nil
		}
	}
	return r.Cluster.Client.KindNamed(ref.Kind())
}
