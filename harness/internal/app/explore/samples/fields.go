package samples

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	structs "k8s.io/apimachinery/third_party/forked/golang/json"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// field is a place in an object of a built-in kind, or in any object's metadata.
type field struct {
	goType reflect.Type
	// example is nil if only the type is known.
	example *example
}

// currentAPIs are asked for a kind whose apiVersion a template computes.
var currentAPIs = []string{
	"v1", "apps/v1", "batch/v1", "networking.k8s.io/v1", "policy/v1", "autoscaling/v2", "rbac.authorization.k8s.io/v1",
	"admissionregistration.k8s.io/v1", "storage.k8s.io/v1", "scheduling.k8s.io/v1",
}

// objectTypes lists the types that an object may have. Where a value chooses the kind, it is most often that of a workload.
func objectTypes(at flow.Field) (types []reflect.Type) {
	kinds := []string{at.Kind}
	if at.Kind == "" {
		kinds = []string{"Deployment", "StatefulSet", "Role"}
	}
	group, _, isGrouped := strings.Cut(at.APIVersion, "/")
	if !isGrouped || !manifest.IsCustomGroup(group) {
		for _, name := range kinds {
			for _, api := range currentAPIs {
				if found := scheme.Scheme.AllKnownTypes()[schema.FromAPIVersionAndKind(api, name)]; found != nil {
					types = append(types, found)
				}
			}
		}
	}
	return append(types, reflect.TypeFor[metav1.PartialObjectMetadata]())
}

// fieldAt is false for a field of a custom resource, and for one that its kind lacks.
func fieldAt(at flow.Field) (_ field, found bool) {
	for _, object := range objectTypes(at) {
		f, exists := field{goType: object}, at.Path != ""
		for _, step := range at.Path.Steps() {
			if f, exists = f.below(step); !exists {
				break
			}
		}
		if exists {
			return f, true
		}
	}
	return field{}, false
}

func (f field) below(step flow.Step) (inner field, exists bool) {
	switch own := f.goType.Kind(); {
	case own == reflect.Map, own == reflect.Slice && step.Each:
		inner.goType = f.goType.Elem()
	case own == reflect.Struct && !step.Each:
		var err error
		if inner.goType, _, _, err = structs.LookupPatchMetadataForStruct(f.goType, step.Key); err != nil {
			return field{}, false
		}
	default:
		return field{}, false
	}
	if inner.goType.Kind() == reflect.Pointer {
		inner.goType = inner.goType.Elem()
	}
	own, ofType, inherited := exampleFor(f.goType.Name()+"."+step.Key), exampleFor(typeName(inner.goType)), f.example.below(step)
	if inner.example = cmp.Or(own, ofType, inherited); inner.goType.Name() == "Quantity" {
		inner.example = cmp.Or(inherited, ofType) // a size is no number of processors
	} else if f.goType.Kind() == reflect.Map {
		inner.example = nil // what suits one key says nothing of another
	}
	return inner, true
}

func typeName(t reflect.Type) string {
	if t.Kind() == reflect.Slice {
		return "[]" + t.Elem().Name()
	}
	return t.Name()
}

func (f field) kind() kind {
	switch f.goType.Kind() {
	case reflect.Bool:
		return boolean
	case reflect.Int32, reflect.Int64:
		return number
	case reflect.Map:
		return mapping
	case reflect.Slice:
		if !f.isBytes() {
			return list
		}
	case reflect.Struct:
		if f.goType == reflect.TypeFor[intstr.IntOrString]() {
			return number
		} else if !reflect.PointerTo(f.goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
			return mapping
		}
	}
	return text
}

func (f field) isBytes() bool { return f.goType == reflect.TypeFor[[]byte]() }

// takesAnyText is true of such fields as a variable's value, which say nothing of what a user puts in them.
func (f field) takesAnyText(at flow.Field) bool {
	if f.goType != reflect.TypeFor[string]() {
		return false
	}
	steps := at.Path.Steps()
	if steps[len(steps)-1].Key == "value" || len(steps) == 1 {
		return true
	}
	switch steps[len(steps)-2].Key {
	case "args", "command", "annotations", "data", "stringData":
		return true
	}
	return false
}

// plain is a value of the field's type, or nil if not every one would do.
func (f field) plain() any {
	if f.isBytes() {
		return "ZXhhbXBsZQ=="
	}
	switch own := f.goType.Kind(); {
	case f.kind() == number:
		return 3.0
	case f.goType == reflect.TypeFor[string]():
		return "$name"
	case own == reflect.Slice || own == reflect.Map:
		item := field{goType: f.goType.Elem()}.plain()
		if item == nil {
			return nil
		} else if own == reflect.Slice {
			return []any{item}
		}
		return map[string]any{"$name": item, "$name-b": item}
	}
	return nil
}
