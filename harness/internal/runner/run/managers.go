package run

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// readManagers looks for what a former engine's field manager still holds: fields that left the chart in this step,
// and in the step of the hand-over those that it shares with an engine which applies on the server.
func (s *stepRunner) readManagers(ctx context.Context) error {
	e := &s.evidence
	if e.HandOver == nil || !e.Redeploys() || e.Claim != result.Succeeded {
		return nil
	}
	previous := e.Previous.ByRef()
	mayShare := e.TakesOver() && registry.SemanticsOf(s.holder, s.step.Release).ServerSideApply
	for _, object := range facts.Of(*e).Ordinary() {
		before, known := previous[object.Ref]
		if !known || !mayShare && len(facts.StillStored(before.Body.Object, object.Body.Object, before.Body.Object)) == 0 {
			continue
		}
		if err := s.readManagersOf(ctx, before, object); kube.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading the field managers of %s: %w", object.Ref, err)
		}
	}
	return nil
}

// resourceOf gives the client for an object in its own version, and its resource and namespace as kubectl takes them.
func (s *stepRunner) resourceOf(object manifest.Object) (dynamic.ResourceInterface, facts.Holder, error) {
	kind := object.Body.GroupVersionKind()
	resource, err := s.Cluster.Client.ResourceOf(kind.GroupKind())
	if err != nil {
		return nil, facts.Holder{}, err
	}
	holder := facts.Holder{Object: object.Ref, Resource: resource.GroupResource().String()}
	if resource.Namespaced {
		holder.Namespace = s.namespaceOf(object.Ref)
	}
	return s.Cluster.Client.Dynamic.Resource(resource.GroupResource().WithVersion(kind.Version)).Namespace(holder.Namespace), holder, nil
}

func (s *stepRunner) readManagersOf(ctx context.Context, before, object manifest.Object) error {
	objects, holder, err := s.resourceOf(object)
	if err != nil {
		return err
	}
	live, err := objects.Get(ctx, object.Ref.Name(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	dropped := facts.StillStored(before.Body.Object, object.Body.Object, live.Object)
	dropped = slices.DeleteFunc(dropped, func(field facts.DroppedField) bool { return isDefault(ctx, objects, live, field.Pointer) })
	noteManagers(s.evidence.HandOver, holder, live.GetManagedFields(), dropped)
	return nil
}

// noteManagers adds to h what the former managers hold of one object. Each dropped field is told once, under the first that holds it.
func noteManagers(h *facts.HandOver, holder facts.Holder, entries []metav1.ManagedFieldsEntry, dropped []facts.DroppedField) {
	applied := slices.IndexFunc(entries, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == h.Manager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil
	})
	isShared := false
	for i, entry := range entries {
		if i == applied || entry.FieldsV1 == nil || !slices.Contains(h.FormerManagers, entry.Manager) {
			continue
		}
		holder.Manager, holder.Entry = entry.Manager, i
		if h.Now && !isShared && applied >= 0 && overlap(entry.FieldsV1.GetRawBytes(), entries[applied].FieldsV1.GetRawBytes()) {
			h.Shared, isShared = append(h.Shared, holder), true
		}
		kept := facts.KeptFields{Holder: holder}
		dropped = slices.DeleteFunc(dropped, func(field facts.DroppedField) bool {
			held := field.IsIn(entry.FieldsV1.GetRawBytes())
			if held {
				kept.Paths, kept.Pointers = append(kept.Paths, field.Path), append(kept.Pointers, field.Pointer)
			}
			return held
		})
		if len(kept.Paths) > 0 {
			h.Kept = append(h.Kept, kept)
		}
	}
}

// overlap reports whether two managers hold a field in common.
func overlap(one, other []byte) bool {
	var a, b fieldpath.Set
	return a.FromJSON(bytes.NewReader(one)) == nil && b.FromJSON(bytes.NewReader(other)) == nil && !a.Leaves().Intersection(b.Leaves()).Empty()
}

// isDefault asks the API server, in a dry run, whether it would put the field back as it is.
func isDefault(ctx context.Context, objects dynamic.ResourceInterface, live *unstructured.Unstructured, pointer string) bool {
	patch, _ := json.Marshal([]map[string]string{{"op": "remove", "path": pointer}}) // texts always encode
	without, err := objects.Patch(ctx, live.GetName(), types.JSONPatchType, patch, metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: kube.Manager})
	return err == nil && reflect.DeepEqual(manifest.FieldsOf(without.Object), manifest.FieldsOf(live.Object))
}
