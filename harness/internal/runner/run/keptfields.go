package run

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// findKeptFields looks for the fields that left the chart in this step, and that a former engine's field manager still holds.
func (s *stepRunner) findKeptFields(ctx context.Context) error {
	e := &s.evidence
	if e.HandOver == nil || !e.Redeploys() || e.Claim != result.Succeeded {
		return nil
	}
	previous := e.Previous.ByRef()
	for _, object := range e.Ordinary() {
		before, known := previous[object.Ref]
		if !known || len(manifest.StillStored(before.Body.Object, object.Body.Object, before.Body.Object)) == 0 {
			continue
		}
		kept, err := s.keptIn(ctx, before, object)
		if kube.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading the field managers of %s: %w", object.Ref, err)
		}
		if len(kept.Paths) > 0 {
			e.HandOver.Kept = append(e.HandOver.Kept, kept)
		}
	}
	return nil
}

func (s *stepRunner) keptIn(ctx context.Context, before, object manifest.Object) (kept evidence.KeptFields, err error) {
	kind := object.Body.GroupVersionKind()
	resource, err := s.Cluster.Client.ResourceOf(kind.GroupKind())
	if err != nil {
		return kept, err
	}
	kept = evidence.KeptFields{Object: object.Ref, Resource: resource.GroupResource().String()}
	if resource.Namespaced {
		kept.Namespace = s.namespaceOf(object.Ref)
	}
	objects := s.Cluster.Client.Dynamic.Resource(resource.GroupResource().WithVersion(kind.Version)).Namespace(kept.Namespace)
	live, err := objects.Get(ctx, object.Ref.Name(), metav1.GetOptions{})
	if err != nil {
		return kept, err
	}
	for _, field := range manifest.StillStored(before.Body.Object, object.Body.Object, live.Object) {
		held := slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == s.evidence.HandOver.FormerManager && entry.FieldsV1 != nil && field.IsIn(entry.FieldsV1.Raw)
		})
		if held && !isDefault(ctx, objects, live, field.Pointer) {
			kept.Paths, kept.Pointers = append(kept.Paths, field.Path), append(kept.Pointers, field.Pointer)
		}
	}
	return kept, nil
}

// isDefault asks the API server, in a dry run, whether it would put the field back as it is.
func isDefault(ctx context.Context, objects dynamic.ResourceInterface, live *unstructured.Unstructured, pointer string) bool {
	patch, _ := json.Marshal([]map[string]string{{"op": "remove", "path": pointer}}) // texts always encode
	without, err := objects.Patch(ctx, live.GetName(), types.JSONPatchType, patch, metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: kube.Manager})
	return err == nil && reflect.DeepEqual(manifest.FieldsOf(without.Object), manifest.FieldsOf(live.Object))
}
