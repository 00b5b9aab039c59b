package apiserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"

	apiresource "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// schemaIssues finds unknown fields and wrong types. The converter is quick, but stops at the first wrong type and does not say where it is.
func schemaIssues(o manifest.Object) []Issue {
	typed, err := scheme.Scheme.New(o.Body.GroupVersionKind())
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(o.Body.Object, typed, true) == nil {
		return nil
	}
	return mismatches(o.Body.Object, reflect.TypeOf(typed), "")
}

// mismatches compares a value with the type that the API gives it.
func mismatches(value any, wanted reflect.Type, path string) (found []Issue) {
	if wanted.Kind() == reflect.Pointer {
		wanted = wanted.Elem()
	}
	entries, isMapping := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case value == nil:
	case reflect.PointerTo(wanted).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return leafMismatch(value, wanted, path)
	case isMapping && wanted.Kind() == reflect.Struct:
		known := jsonFields(wanted)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			at := strings.TrimPrefix(path+"."+key, ".")
			if field, exists := known[key]; exists {
				found = append(found, mismatches(entries[key], field, at)...)
			} else {
				found = append(found, unknownField(at, key, slices.Sorted(maps.Keys(known))))
			}
		}
	case isMapping && wanted.Kind() == reflect.Map:
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if toldAlready := strings.HasPrefix(path, "metadata.") && isUnquoted(entries[key]); !toldAlready {
				found = append(found, mismatches(entries[key], wanted.Elem(), path+"."+key)...)
			}
		}
	case isList && wanted.Kind() == reflect.Slice:
		for i, item := range items {
			entry, _ := item.(map[string]any)
			found = append(found, mismatches(item, wanted.Elem(), path+"["+manifest.EntryName(entry, i)+"]")...)
		}
	default:
		return leafMismatch(value, wanted, path)
	}
	return found
}

func jsonFields(structure reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range structure.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Type.Kind() == reflect.Struct {
			maps.Copy(fields, jsonFields(field.Type))
		} else {
			fields[name] = field.Type
		}
	}
	return fields
}

func unknownField(path, key string, known []string) Issue {
	issue := Issue{
		Problem: fmt.Sprintf("has %s, and there is no such field", path),
		Fix:     "remove it, or check its spelling and indentation.",
		Field:   path,
		Refusal: "field not declared in schema|unknown field", RefusedBy: ServerSideApply,
		Passing: "The API server drops the field, so it has no effect. " + serverSideRefuses,
	}
	if strings.HasSuffix(path, "].activeDeadlineSeconds") {
		issue.Fix = initDeadlineFix
	} else if nearest, edits := suggest.Nearest(key, known); nearest != "" && edits <= min(2, len(key)/3) {
		issue.Fix = fmt.Sprintf("write %s, if that is what you meant.", nearest)
	}
	return issue
}

func leafMismatch(value any, wanted reflect.Type, path string) []Issue {
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	if json.Unmarshal(encoded, reflect.New(wanted).Interface()) == nil {
		return nil
	}
	issue := Issue{
		Problem: fmt.Sprintf("has %s in %s, which must be %s", typeName(reflect.TypeOf(value)), path, typeName(wanted)),
		Fix:     "make it " + typeName(wanted) + ".",
		Field:   strings.Replace(path, "stringData.", "data.", 1),
		Refusal: "cannot unmarshal|cannot be handled as|failed to create typed patch object|quantities must match|illegal base64",
	}
	_, isText := value.(string)
	switch {
	case wanted.Kind() == reflect.String && isUnquoted(value):
		issue.Fix = "put it in quotes, or pipe it through quote."
	case wanted == reflect.TypeFor[[]byte]():
		issue.Fix = "pipe it through b64enc | quote."
	case isText && (wanted.Kind() == reflect.Bool || reflect.Zero(wanted).CanInt()):
		issue.Fix = "write " + typeName(wanted) + " there, without quotes."
	}
	return []Issue{issue}
}

func typeName(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[apiresource.Quantity]():
		return "a quantity, such as 500m or 1Gi"
	case t == reflect.TypeFor[intstr.IntOrString]():
		return "a whole number or a string"
	case t == reflect.TypeFor[[]byte]():
		return "base64"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.String, t.Name() == "Time":
		return "a string"
	case kind == reflect.Map, kind == reflect.Struct:
		return "a mapping"
	case kind == reflect.Bool:
		return "a boolean"
	case kind == reflect.Int32:
		return "a whole number of 32 bits"
	}
	return "a number"
}
