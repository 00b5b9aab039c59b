package samples

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// kind is the type of a value, by its name in JSON Schema.
type kind string

const (
	unknown kind = ""
	text    kind = "string"
	number  kind = "number"
	boolean kind = "boolean"
	list    kind = "array"
	mapping kind = "object"
)

func kindOf(value any) kind {
	switch value := value.(type) {
	case string:
		if value == "$port" || value == "$nodePort" {
			return number
		}
		return text
	case int64, float64:
		return number
	case bool:
		return boolean
	case []any:
		return list
	case map[string]any:
		return mapping
	}
	return unknown
}

func (k kind) isCollection() bool { return k == list || k == mapping }

// admits reports whether a value of the other kind may stand where this one is the default. Charts write "" for a number that is not set.
func (k kind) admits(other kind) bool {
	return k == unknown || k == other || k == text && other == number
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

// asGiven turns whole numbers into those of --set.
func asGiven(value any) any { return rewrite(value, func(own string) any { return own }) }

// rewrite copies a tree as --set would give it, with each text and key changed.
func rewrite(value any, change func(string) any) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
			return int64(value)
		}
	case []any:
		return lists.Map(value, func(item any) any { return rewrite(item, change) })
	case map[string]any:
		changed := map[string]any{}
		for key, inner := range value {
			changed[fmt.Sprint(change(key))] = rewrite(inner, change)
		}
		return changed
	}
	return value
}

// Below is nil for a value that is not there. Each stands for the first item or key.
func Below(value any, step flow.Step) any {
	switch value := value.(type) {
	case map[string]any:
		return value[KeyFor(value, step)]
	case []any:
		if step.Each && len(value) > 0 {
			return value[0]
		}
	}
	return nil
}

// KeyFor is the key of a map that a step stands for.
func KeyFor(tree map[string]any, step flow.Step) string {
	if step.Each && len(tree) > 0 {
		return slices.Min(slices.Collect(maps.Keys(tree)))
	}
	return step.Key
}

func valueAt(value any, path flow.Path) any {
	for _, step := range path.Steps() {
		value = Below(value, step)
	}
	return value
}
