package render

import (
	"reflect"

	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// DeepCopy gives what Sprig's would. That one walks each byte of .Files by reflection, and some charts copy their whole scope in every template.
func (f functions) DeepCopy(value any) (any, error) {
	if value == nil {
		return sprigsCopy(value)
	}
	return f.copyAt(value, 0)
}

func sprigsCopy(value any) (any, error) {
	return sprigs()["mustDeepCopy"].(func(any) (any, error))(value)
}

func (f functions) copyAt(value any, depth int) (_ any, err error) {
	if depth > maxDepth {
		f.probe.refuse("it copies a value that is nested more than the limit of %d deep, as one that holds itself is", maxDepth)
	}
	switch value := value.(type) {
	case nil, bool, string, int, int64, float64, []byte: // no template can change bytes
		return value, nil
	case []any:
		if value == nil {
			return value, nil
		}
		items := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			items[i], err = f.copyAt(value[i], depth+1)
		}
		return items, err
	}
	original := reflect.ValueOf(value)
	if original.Kind() != reflect.Map || original.IsNil() {
		return sprigsCopy(value)
	}
	if entries, isTree := interpret.AsMap(value); isTree {
		copied := make(map[string]any, len(entries))
		for key, entry := range entries {
			if copied[key], err = f.copyAt(entry, depth+1); err != nil {
				return nil, err
			}
		}
		return reflect.ValueOf(copied).Convert(original.Type()).Interface(), nil
	}
	if original.Type().Elem() != reflect.TypeFor[[]byte]() {
		return sprigsCopy(value)
	}
	return copyFiles(value), nil
}
