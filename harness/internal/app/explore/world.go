package explore

import (
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/app/explore/samples"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// world is a start with some changes, and the values that templates would then see. It is never changed.
// In a path, Each stands for the first item or key.
type world struct {
	start   *start
	changes set
	values  map[string]any
}

func (w world) with(changes ...change) world {
	w.changes = w.changes.with(changes...)
	for _, c := range changes {
		if c.subject != ofValue {
			continue
		}
		value := c.value
		// Helm lays a map over its default.
		if above, isMap := value.(map[string]any); isMap {
			below, _ := w.at(c.path).(map[string]any)
			value = script.Merge(below, above)
		}
		w.values = put(w.values, keysOf(c.path), value)
	}
	return w
}

// at is nil for a value that is not there.
func (w world) at(path flow.Path) any {
	var value any = w.values
	for _, step := range path.Steps() {
		value = samples.Below(value, step)
	}
	return value
}

// changeFor gives a path a value. Since a flag cannot reach into a list, it sets a list whole. It fills one that is empty with an example.
func (w world) changeFor(path flow.Path, value any, example func(flow.Path) any) (_ change, possible bool) {
	var concrete, general flow.Path
	var at any = w.values
	steps := path.Steps()
	for len(steps) > 0 {
		tree, isMap := at.(map[string]any)
		if steps[0].Each && len(tree) == 0 || !isMap && at != nil {
			break
		}
		key := samples.KeyFor(tree, steps[0])
		concrete, general, at, steps = concrete.Key(key), general.Step(steps[0]), tree[key], steps[1:]
	}
	whole, possible := replaced(at, general, steps, value, example)
	c := newChange(ofValue, concrete, whole)
	c.aimed = []flow.Path{path}
	if earlier, found := lists.First(w.changes, c.overlaps); found {
		c.emptied, c.aimed = earlier.emptied, lists.Unique(earlier.aimed, c.aimed)
	}
	if _, isBool := value.(bool); !isBool && !isTruthy(value) {
		c.emptied = path
	}
	return c, possible && concrete != ""
}

// replaced is what stands at a path, with another value at the end of some more steps.
func replaced(at any, path flow.Path, steps []flow.Step, value any, example func(flow.Path) any) (_ any, possible bool) {
	if len(steps) == 0 {
		return value, true
	}
	step := steps[0]
	if step.Each && !isTruthy(at) {
		if at = example(path); !isTruthy(at) {
			return nil, false
		}
	}
	inner, possible := replaced(samples.Below(at, step), path.Step(step), steps[1:], value, example)
	if list, isList := at.([]any); isList {
		return slices.Concat([]any{inner}, list[min(len(list), 1):]), possible && step.Each && inner != nil
	}
	tree, isMap := at.(map[string]any)
	return put(tree, []string{samples.KeyFor(tree, step)}, inner), possible && (isMap || at == nil)
}

// isTruthy is as a template's if takes a value.
func isTruthy(value any) bool {
	if size, hasSize := sizeOf(value); hasSize {
		return size > 0
	}
	return value != nil && !reflect.ValueOf(value).IsZero()
}

func sizeOf(value any) (_ int, hasSize bool) {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map, reflect.Slice, reflect.String:
		return v.Len(), true
	default:
		return 0, false
	}
}
