package apiserver

import (
	"cmp"
	"encoding/json"
	"errors"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// errUnmergeable stands for the errors of a patch, which quote whole lists with their values.
var errUnmergeable = errors.New("the patch from the client cannot be merged with the live object")

// IsUnmergeable reports whether a patch from the client could not be computed, or not applied.
func (r Refusal) IsUnmergeable() bool { return r.Detail == errUnmergeable.Error() }

// patched is the body that the server comes to when a client patches the stored object, or creates it.
func (r *resource) patched(stored *unstructured.Unstructured, w Write) (*unstructured.Unstructured, error) {
	modified := w.Body
	if w.Method == ClientSide {
		modified = withLastApplied(w.Body)
	}
	if stored == nil {
		if w.Method == ClientSide {
			pruneNulls(modified.Object)
		}
		return modified, nil
	}
	var patch []byte
	var err error
	switch current := asJSON(stored.Object); {
	case w.Method == ClientSide:
		original := stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
		patch, err = r.threeWayPatch([]byte(original), asJSON(modified.Object), current)
	// Helm has no Go type for these, and leaves the live object out of account unless it adopts it.
	case w.Original != nil && (r.goType() == nil || r.kind.Kind == "APIService"):
		patch, err = jsonpatch.CreateMergePatch(asJSON(w.Original.Object), asJSON(modified.Object))
	default:
		patch, err = r.threeWayPatch(asJSON(cmp.Or(w.Original, modified).Object), asJSON(modified.Object), current)
	}
	if err != nil {
		return nil, errUnmergeable
	}
	return r.withPatch(stored, patch)
}

// goType is nil for a kind that has none, and so no strategic merge.
func (r *resource) goType() runtime.Object {
	empty := r.empty()
	if _, untyped := empty.(runtime.Unstructured); untyped {
		return nil
	}
	return empty
}

// threeWayPatch removes what has left the original, and sets what differs from the current object.
func (r *resource) threeWayPatch(original, modified, current []byte) ([]byte, error) {
	if r.goType() == nil {
		return jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
	}
	strategies, err := strategicpatch.NewPatchMetaFromStruct(r.goType())
	if err != nil {
		return nil, err
	}
	return strategicpatch.CreateThreeWayMergePatch(original, modified, current, strategies, true)
}

func (r *resource) withPatch(stored *unstructured.Unstructured, patch []byte) (*unstructured.Unstructured, error) {
	var merged []byte
	var err error
	if r.goType() == nil {
		merged, err = jsonpatch.MergePatch(asJSON(stored.Object), patch)
	} else {
		merged, err = strategicpatch.StrategicMergePatch(asJSON(stored.Object), patch, r.goType())
	}
	if err != nil {
		return nil, errUnmergeable
	}
	body := &unstructured.Unstructured{}
	return body, utiljson.Unmarshal(merged, &body.Object)
}

// withLastApplied is a copy of a body that holds the body in an annotation, as kubectl apply sends it.
func withLastApplied(body *unstructured.Unstructured) *unstructured.Unstructured {
	body = body.DeepCopy()
	metadata, _ := body.Object["metadata"].(map[string]any)
	annotations, isMapping := metadata["annotations"].(map[string]any)
	if metadata == nil || !isMapping && metadata["annotations"] != nil {
		return body // the server refuses it
	}
	if annotations == nil {
		annotations = map[string]any{}
		metadata["annotations"] = annotations
	}
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	annotations[corev1.LastAppliedConfigAnnotation] = string(asJSON(body.Object)) + "\n"
	return body
}

func asJSON(tree map[string]any) []byte {
	encoded, _ := json.Marshal(tree) // it was decoded from JSON
	return encoded
}
