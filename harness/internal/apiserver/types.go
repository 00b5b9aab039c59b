package apiserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// goType is what the server decodes an object into. Of a custom resource, that is only the metadata.
func goType(o manifest.Object) reflect.Type {
	if empty := emptyOf(o.Body.GroupVersionKind()); empty != nil {
		return reflect.TypeOf(empty)
	}
	return reflect.TypeFor[metav1.PartialObjectMetadata]()
}

// visit calls back for each value that a type has a place for, with the place's type and the path in Fields.
func visit(value any, wanted reflect.Type, path string, see func(value any, wanted reflect.Type, path string, isLeaf bool)) {
	if wanted.Kind() == reflect.Pointer {
		wanted = wanted.Elem()
	}
	entries, isMapping := value.(map[string]any)
	items, isList := value.([]any)
	isMapping = isMapping && (wanted.Kind() == reflect.Struct || wanted.Kind() == reflect.Map)
	isList = isList && wanted.Kind() == reflect.Slice
	isLeaf := !isMapping && !isList || reflect.PointerTo(wanted).Implements(reflect.TypeFor[json.Unmarshaler]())
	if see(value, wanted, path, isLeaf); isLeaf {
		return
	}
	for i, item := range items {
		entry, _ := item.(map[string]any)
		visit(item, wanted.Elem(), path+"["+manifest.EntryName(entry, i)+"]", see)
	}
	typeOf := func(string) reflect.Type { return wanted.Elem() }
	if wanted.Kind() == reflect.Struct {
		fields := jsonFields(wanted)
		typeOf = func(key string) reflect.Type { return fields[key] }
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if child := typeOf(key); child != nil {
			visit(entries[key], child, strings.TrimPrefix(path+"."+key, "."), see)
		}
	}
}

func jsonFields(structure reflect.Type) map[string]reflect.Type {
	if known, is := fieldsByType.Load(structure); is {
		return known.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for field := range structure.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Type.Kind() == reflect.Struct {
			maps.Copy(fields, jsonFields(field.Type))
		} else {
			fields[name] = field.Type
		}
	}
	fieldsByType.Store(structure, fields)
	return fields
}

var fieldsByType sync.Map

// wrongTypes finds the values that the server could not decode. It stops at the first, and does not say where in a list that is.
func wrongTypes(o manifest.Object) (found []Issue) {
	visit(o.Body.Object, goType(o), "", func(value any, wanted reflect.Type, path string, isLeaf bool) {
		if isLeaf && !decodes(value, wanted) {
			found = append(found, wrongType(value, wanted, path))
		}
	})
	return found
}

func decodes(value any, wanted reflect.Type) bool {
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return json.Unmarshal(encoded, reflect.New(wanted).Interface()) == nil
}

var metadataEntry = regexp.MustCompile(`metadata\.(?:labels|annotations)\.(.+)`)

func wrongType(value any, wanted reflect.Type, path string) Issue {
	issue := Issue{
		Problem: fmt.Sprintf("has %s in %s, which must be %s", typeName(reflect.TypeOf(value)), path, typeName(wanted)),
		Fix:     "make it " + typeName(wanted) + ".",
		Field:   strings.Replace(path, "stringData.", "data.", 1),
		Refusal: undecodable, Flaw: Mistyped,
	}
	switch value.(type) {
	case int64, float64, bool:
		if entry := metadataEntry.FindStringSubmatch(path); entry != nil {
			issue.Fix = fmt.Sprintf(`write %s: "%v", in quotes.`, entry[1], value)
		} else if wanted.Kind() == reflect.String {
			issue.Fix = quoteFix
		}
	case string:
		if wanted.Kind() == reflect.Bool || reflect.Zero(wanted).CanInt() {
			issue.Fix = "write " + typeName(wanted) + " there, without quotes."
		}
	}
	if wanted == reflect.TypeFor[[]byte]() {
		issue.Fix = "pipe it through b64enc | quote."
	}
	return issue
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
	case kind == reflect.Int:
		return "a whole number"
	case kind == reflect.Int32:
		return "a whole number of 32 bits"
	}
	return "a number"
}
