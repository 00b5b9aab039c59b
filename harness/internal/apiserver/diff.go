package apiserver

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Unsynced lists the fields that a client would expect the same write to change again, since it guesses the outcome without the server.
// It compares as Argo CD does by default: it knows the defaults of built-in kinds, and nothing else that the server adds, drops or rewrites.
// Old is the stored value, and New the expected one.
func (s Server) Unsynced(st *State, w Write) []FieldChange {
	changes, _ := st.unsynced.Get(w, func() ([]FieldChange, error) {
		// Argo CD normalizes these two as the server does.
		if kind := w.Body.GroupVersionKind().GroupKind().String(); st.Stored == nil || kind == "Secret" || kind == "Endpoints" {
			return nil, nil
		}
		defer emulate(s.minor)()
		live, wanted := compared(s.asRead(w.Body, st.Stored)), compared(w.Body)
		if live == nil || w.Method != ServerSide && covers(live.Object, wanted.Object) {
			return nil, nil
		}
		r, _ := s.resource(w.Body.GroupVersionKind())
		if r == nil {
			return nil, nil
		}
		return r.unsynced(live, wanted, w.Method)
	})
	return changes
}

// compared leaves out the status, and all metadata but the name, the labels and the annotations.
func compared(object *unstructured.Unstructured) *unstructured.Unstructured {
	if object == nil {
		return nil
	}
	content := maps.Clone(object.Object)
	delete(content, "status")
	metadata, _ := content["metadata"].(map[string]any)
	metadata = maps.Clone(metadata)
	maps.DeleteFunc(metadata, func(key string, value any) bool {
		entries, _ := value.(map[string]any)
		return key != "name" && key != "labels" && (key != "annotations" || len(entries) == 0)
	})
	content["metadata"] = metadata
	return &unstructured.Unstructured{Object: content}
}

func (r *resource) unsynced(live, sent *unstructured.Unstructured, method Method) (changes []FieldChange, err error) {
	// To Argo CD, a CRD and an APIService are custom resources too.
	isTyped, wanted := r.goType() != nil && !extensionScheme.Recognizes(r.kind), sent
	if isTyped {
		if wanted, err = r.throughGoType(sent, false); err != nil {
			return nil, err
		}
		wanted.Object = restricted(wanted.Object, sent.Object).(map[string]any)
	}
	var expected *unstructured.Unstructured
	switch {
	case method == ServerSide:
		expected, err = r.merged(live, sent, wanted)
	case !isTyped:
		// Only what is sent counts.
		live, expected = &unstructured.Unstructured{Object: restricted(live.Object, sent.Object).(map[string]any)}, sent
	case method == Whole:
		expected, err = r.repatched(live, wanted, wanted, withClaimsOf(wanted, live))
	default:
		expected, err = r.repatched(live, sent, wanted, withClaimsOf(sent, live))
	}
	if err == nil && isTyped {
		if expected, err = r.throughGoType(expected, true); err == nil {
			live, err = r.throughGoType(live, true)
		}
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(ChangesBetween(live.Object, expected.Object), func(change FieldChange) bool {
		isNull := method != ServerSide && change.New == "null" // a merge patch leaves it out
		// Argo CD normalizes the pod spec of a Rollout.
		return isNull || r.kind.GroupKind().String() == "Rollout.argoproj.io" && manifest.IsWithin(change.Path, "spec.template.spec")
	}), nil
}

// throughGoType spells quantities in one way and leaves out empty values. Unlike the server, it converts to no other version.
func (r *resource) throughGoType(body *unstructured.Unstructured, withDefaults bool) (*unstructured.Unstructured, error) {
	object := r.goType()
	if err := kjson.UnmarshalCaseSensitivePreserveInts(asJSON(body.Object), object); err != nil {
		return nil, err
	}
	if withDefaults {
		schemeOf(r.kind.Group).Default(object)
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	return &unstructured.Unstructured{Object: content}, err
}

// merged replaces each list that the schema calls atomic, and so loses what the server has added to its entries.
// It also loses each field that was sent with no value, which the engine owns and no longer seems to want.
func (r *resource) merged(live, sent, wanted *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if r.schemaless {
		return live, nil
	}
	m, err := r.merging()
	if err != nil {
		return nil, err
	}
	var values [3]*typed.TypedValue
	for i, object := range []*unstructured.Unstructured{live, sent, wanted} {
		if values[i], err = m.types.ObjectToTyped(object); err != nil {
			return nil, err
		}
	}
	blanks, err := values[1].Compare(values[2])
	if err != nil {
		return nil, err
	}
	merged, err := values[0].RemoveItems(blanks.Removed).Merge(values[2])
	if err != nil {
		return nil, err
	}
	content, _ := merged.AsValue().Unstructured().(map[string]any)
	return &unstructured.Unstructured{Object: content}, nil
}

// repatched is the live object after a three-way patch that was computed against a part of it.
func (r *resource) repatched(live, original, wanted *unstructured.Unstructured, part map[string]any) (*unstructured.Unstructured, error) {
	patch, err := r.threeWayPatch(asJSON(original.Object), asJSON(wanted.Object), asJSON(part))
	if err != nil {
		return nil, err
	}
	return r.withPatch(live, patch)
}

// withClaimsOf leaves out what the server has added to the claim templates of a StatefulSet.
func withClaimsOf(sent, live *unstructured.Unstructured) map[string]any {
	path := []string{"spec", "volumeClaimTemplates"}
	written, _, _ := unstructured.NestedFieldNoCopy(sent.Object, path...)
	stored, has, _ := unstructured.NestedFieldNoCopy(live.Object, path...)
	if has {
		live = live.DeepCopy()
		_ = unstructured.SetNestedField(live.Object, restricted(stored, written), path...) // the field is there
	}
	return live.Object
}

// covers reports whether a tree differs from the model only by further keys.
func covers(tree, model any) bool {
	switch model := model.(type) {
	case map[string]any:
		entries, isMapping := tree.(map[string]any)
		for key, childModel := range model {
			if child, has := entries[key]; !has || !covers(child, childModel) {
				return false
			}
		}
		return isMapping
	case []any:
		items, isList := tree.([]any)
		return isList && slices.EqualFunc(items, model, covers)
	}
	return reflect.DeepEqual(tree, model)
}

// restricted is a tree with only the keys that the model has too.
func restricted(tree, model any) any {
	switch tree := tree.(type) {
	case map[string]any:
		if model, isMapping := model.(map[string]any); isMapping {
			kept := make(map[string]any, len(model))
			for key, childModel := range model {
				if child, has := tree[key]; has {
					kept[key] = restricted(child, childModel)
				}
			}
			return kept
		}
	case []any:
		model, _ := model.([]any)
		kept := slices.Clone(tree)
		for i := range min(len(tree), len(model)) {
			kept[i] = restricted(tree[i], model[i])
		}
		return kept
	}
	return tree
}
