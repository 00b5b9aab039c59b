package samples

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// rules are the schemas that speak of one value: its own, with those that it refers to or chooses from.
type rules []map[string]any

// mostRules ends a schema that refers to itself.
const mostRules = 32

func (s *Source) rulesAt(path flow.Path) (all rules) {
	for _, part := range s.parts {
		rest, isWithin := path.Below(flow.PathOf(part.Keys...))
		if !isWithin || part.Schema == nil {
			continue
		}
		at := expand(part.Schema, []any{part.Schema})
		for _, step := range rest.Steps() {
			at = expand(part.Schema, at.below(step))
		}
		all = append(all, at...)
	}
	return all
}

func expand(root map[string]any, queue []any) (all rules) {
	for ; len(queue) > 0 && len(all) < mostRules; queue = queue[1:] {
		own, isSchema := queue[0].(map[string]any)
		if !isSchema {
			continue
		}
		all = append(all, own)
		if ref, _ := own["$ref"].(string); strings.HasPrefix(ref, "#/") {
			queue = append(queue, valueAt(root, flow.PathOf(strings.Split(ref, "/")[1:]...)))
		}
		queue = slices.Concat(queue, rules{own}.listed("allOf"), rules{own}.listed("anyOf"), rules{own}.listed("oneOf"))
	}
	return all
}

func (r rules) below(step flow.Step) (inner []any) {
	for _, own := range r {
		if step.Each {
			inner = append(inner, own["items"], own["additionalProperties"])
		} else if named := valueAt(own, flow.PathOf("properties", step.Key)); named != nil {
			inner = append(inner, named)
		} else {
			inner = append(inner, own["additionalProperties"])
		}
	}
	return inner
}

// listed joins what all of the schemas give for a keyword, be it a list or one value.
func (r rules) listed(keyword string) (all []any) {
	for _, own := range r {
		if items, isList := own[keyword].([]any); isList {
			all = append(all, items...)
		} else if own[keyword] != nil {
			all = append(all, own[keyword])
		}
	}
	return all
}

func (r rules) kinds() (all []kind) {
	for _, name := range r.listed("type") {
		if name, _ := name.(string); name != "null" {
			all = append(all, kind(strings.Replace(name, "integer", string(number), 1)))
		}
	}
	return lists.Unique(all)
}

func (r rules) admit(k kind) bool { return len(r.kinds()) == 0 || slices.Contains(r.kinds(), k) }

func (r rules) choices() []any { return slices.Concat(r.listed("enum"), r.listed("const")) }

// example is nil if the schemas have none.
func (r rules) example() any {
	given := r.listed("examples")
	for _, own := range r {
		given = append(given, own["default"])
	}
	found, _ := lists.First(slices.Concat(given, r.listed("minimum")), func(value any) bool {
		return !isEmpty(value) && value != 0.0 && !hasPlaceholder(value)
	})
	return found
}

func (r rules) required() []string {
	keys := map[string]bool{}
	for _, key := range r[:min(len(r), 2)].listed("required") { // the rest are alternatives
		if key, isKey := key.(string); isKey {
			keys[key] = true
		}
	}
	return slices.Sorted(maps.Keys(keys))
}
