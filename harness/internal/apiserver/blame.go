package apiserver

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// FieldChange is a field with two values. Either may be a credential, and is empty where the object lacks the field.
type FieldChange struct {
	// Path is as in manifest.Fields.
	Path     string
	Old, New string
}

// Blame finds the changes for which the server refuses an update. It often names just "spec", so it is asked about each change alone.
func (s Server) Blame(stored *unstructured.Unstructured, w Write, refusal Refusal) []FieldChange {
	defer emulate(s.minor)()
	stored = s.asRead(w.Body, stored)
	r, _ := s.resource(w.Body.GroupVersionKind())
	if r == nil || stored == nil {
		return nil
	}
	w.Force = true
	asked, err := r.unvalidated(stored, w)
	if err != nil {
		return nil
	}
	isRefused := func(tree any) bool {
		body := &unstructured.Unstructured{Object: tree.(map[string]any)}
		answer := r.answer(stored, Write{Body: body, Namespace: w.Namespace, Method: Whole})
		return slices.ContainsFunc(answer.Refusals, func(other Refusal) bool { return other.Field == refusal.Field && other.Type == refusal.Type })
	}
	return ChangesBetween(stored.Object, refusedPart(stored.Object, asked.Object, isRefused).(map[string]any))
}

// refusedPart is the old tree with only those changes of the next that are refused.
func refusedPart(old, next any, isRefused func(any) bool) any {
	if reflect.DeepEqual(old, next) || !isRefused(next) {
		return old
	}
	part := old
	switch old := old.(type) {
	case map[string]any:
		if next, isMapping := next.(map[string]any); isMapping {
			part = refusedEntries(old, next, isRefused)
		}
	case []any:
		if next, isList := next.([]any); isList && len(next) == len(old) {
			part = refusedItems(old, next, isRefused)
		}
	}
	// No change is refused alone, so it takes them together.
	if reflect.DeepEqual(part, old) {
		return next
	}
	return part
}

func refusedEntries(old, next map[string]any, isRefused func(any) bool) map[string]any {
	with := func(mapping map[string]any, key string, value any) map[string]any {
		mapping = maps.Clone(mapping)
		if mapping[key] = value; value == nil {
			delete(mapping, key)
		}
		return mapping
	}
	part, both := old, maps.Clone(old)
	maps.Copy(both, next)
	for key := range both {
		if !reflect.DeepEqual(old[key], next[key]) {
			part = with(part, key, refusedPart(old[key], next[key], func(value any) bool { return isRefused(with(old, key, value)) }))
		}
	}
	return part
}

func refusedItems(old, next []any, isRefused func(any) bool) []any {
	part := slices.Clone(old)
	for i := range old {
		part[i] = refusedPart(old[i], next[i], func(item any) bool { return isRefused(slices.Replace(slices.Clone(old), i, i+1, item)) })
	}
	return part
}

// ChangesBetween lists the fields in which two objects differ, sorted.
func ChangesBetween(old, next map[string]any) (changes []FieldChange) {
	before, after := manifest.FieldsOf(spelledOut(old).(map[string]any)), manifest.FieldsOf(spelledOut(next).(map[string]any))
	paths := before.Differences(after)
	for _, path := range paths {
		// An empty mapping or list that gains entries is told by those.
		isFilled := (before[path] == "{}" || after[path] == "{}" || before[path] == "[]" || after[path] == "[]") &&
			slices.ContainsFunc(paths, func(other string) bool { return other != path && manifest.IsWithin(other, path) })
		if !isFilled {
			changes = append(changes, FieldChange{path, before[path], after[path]})
		}
	}
	return changes
}

// spelledOut is a copy of a tree that has a text for each empty value, since manifest.Fields takes those for absent.
func spelledOut(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		if len(tree) == 0 {
			return "{}"
		}
		spelled := make(map[string]any, len(tree))
		for key, child := range tree {
			spelled[key] = spelledOut(child)
		}
		return spelled
	case []any:
		if len(tree) == 0 {
			return "[]"
		}
		spelled := slices.Clone(tree)
		for i, item := range tree {
			if entry, _ := item.(map[string]any); len(entry) > 0 {
				spelled[i] = spelledOut(entry)
			}
		}
		return spelled
	case nil:
		return "null"
	case string:
		if tree == "" {
			return `""`
		}
	}
	return tree
}

// Words is the server's reason for a refusal, without the value at fault.
func (r Refusal) Words() string { return cmp.Or(plainDetail(r), strings.ToLower(r.Type.String())) }
