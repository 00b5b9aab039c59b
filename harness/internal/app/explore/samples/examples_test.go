package samples

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

// builtInTypes has every type and field of the current APIs, by the names that examples.yaml uses.
func builtInTypes() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Name() != "" && types[t.Name()] != nil {
			return
		}
		types[typeName(t)] = t
		switch t.Kind() {
		case reflect.Slice, reflect.Map:
			visit(t.Elem())
		case reflect.Struct:
			for f := range t.Fields() {
				name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
				types[t.Name()+"."+name] = f.Type
				visit(f.Type)
			}
		}
	}
	for _, api := range currentAPIs {
		for gvk, t := range scheme.Scheme.AllKnownTypes() {
			if gvk.GroupVersion().String() == api {
				visit(t)
			}
		}
	}
	return types
}

func TestExamplesAreOfTheirTypes(t *testing.T) {
	types := builtInTypes()
	for _, e := range examples() {
		for _, name := range e.For {
			if types[name] == nil {
				t.Errorf("Kubernetes has no %s", name)
				continue
			}
			for _, value := range new(Source).made("a", e.Values...) {
				encoded, _ := json.Marshal(value)
				if err := yaml.UnmarshalStrict(encoded, reflect.New(types[name]).Interface()); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
}
