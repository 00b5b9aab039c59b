package compare

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	structjson "k8s.io/apimachinery/third_party/forked/golang/json"
	"k8s.io/client-go/kubernetes/scheme"
)

// place is a field or a list entry of a body, or the body itself.
type place struct {
	parent *place
	// key is the name of the field, or that of the entry's list.
	key   string
	index int
	value any
	// goType is nil where client-go has none.
	goType reflect.Type
}

// placesOf lists the body first, and then all that it holds.
func placesOf(body *unstructured.Unstructured) []*place {
	root := &place{key: body.GetKind(), value: body.Object}
	if typed, err := scheme.Scheme.New(body.GroupVersionKind()); err == nil {
		root.goType = reflect.TypeOf(typed).Elem()
	}
	all := []*place{root}
	for next := 0; next < len(all); next++ {
		switch p := all[next]; value := p.value.(type) {
		case map[string]any:
			for _, key := range sortedKeys(value) {
				all = append(all, &place{parent: p, key: key, value: value[key], goType: typeIn(p.goType, key)})
			}
		case []any:
			for i, entry := range value {
				all = append(all, &place{parent: p, key: p.key, index: i, value: entry, goType: typeIn(p.goType, "")})
			}
		}
	}
	return all
}

// typeIn is the type of a struct's field, or of the entries of a list or a map.
func typeIn(outer reflect.Type, key string) (inner reflect.Type) {
	switch {
	case outer == nil:
	case outer.Kind() == reflect.Struct:
		inner, _, _, _ = structjson.LookupPatchMetadataForStruct(outer, key) // an unknown field has none
	case outer.Kind() == reflect.Slice, outer.Kind() == reflect.Map:
		inner = outer.Elem()
	}
	if inner != nil && inner.Kind() == reflect.Pointer {
		return inner.Elem()
	}
	return inner
}

// mapping is nil if the place holds something else.
func (p *place) mapping() map[string]any {
	mapping, _ := p.value.(map[string]any)
	return mapping
}

func (p *place) isEntry() bool { return p.parent != nil && p.parent.mapping() == nil }

func (p *place) isStruct() bool {
	return p.goType != nil && p.goType.Kind() == reflect.Struct && !decodesItself(p.goType)
}

// decodesItself holds for such types as a quantity, a port and a time.
func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// role is the same for the places that take the same fields.
func (p *place) role() string {
	if p.isStruct() {
		return p.goType.String()
	}
	return p.key
}

func (p *place) set(value any) {
	if p.isEntry() {
		p.parent.value.([]any)[p.index] = value
	} else {
		p.parent.mapping()[p.key] = value
	}
}

func (p *place) remove() {
	if p.isEntry() {
		p.parent.set(slices.Delete(p.parent.value.([]any), p.index, p.index+1))
	} else {
		delete(p.parent.mapping(), p.key)
	}
}

func (p *place) String() string {
	switch {
	case p.parent == nil:
		return ""
	case p.isEntry():
		return fmt.Sprintf("%s[%d]", p.parent, p.index)
	}
	return fmt.Sprintf("%s.%s", p.parent, p.key)
}
