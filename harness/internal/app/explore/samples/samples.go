// Package samples gives the values that a real user of a chart might give. A value is a tree as Helm reads one, and is never changed.
// An int64 is a number as --set gives it.
package samples

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// Name is in every name that is made up.
const Name = "example"

// Source has the samples of one chart. It is safe for concurrent use.
type Source struct {
	flow  *flow.Flow
	parts []chart.Part
	known memo.Map[flow.Path, []any]
}

// Of reads a chart's defaults, schemas and templates.
func Of(known *flow.Flow, parts map[string]chart.Part) *Source {
	parentsFirst := func(a, b chart.Part) int { return slices.Compare(a.Keys, b.Keys) }
	return &Source{flow: known, parts: slices.SortedFunc(maps.Values(parts), parentsFirst)}
}

// For lists the values worth trying at a path, the plainest first. Each is tried, and paired with those of other paths.
// The search leaves out one that the path has already.
func (s *Source) For(path flow.Path) []any {
	values, _ := s.known.Get(path, func() ([]any, error) {
		return lists.UniqueBy(slices.Concat(s.choices(path), s.fills(path)), func(value any) string {
			encoded, _ := json.Marshal(value) // it is a tree of values
			return string(encoded)
		}), nil
	})
	return values
}

// Needed lists values for a path that a guard asks for, or at which a rendering fails. It guesses where For would rather give none.
func (s *Source) Needed(path flow.Path) []any {
	values := lists.Filter(s.For(path), func(value any) bool { return value != false })
	if len(values) == 0 {
		return []any{Name}
	}
	return values
}

// Empty lists the ways in which a user takes a value away.
func (s *Source) Empty(path flow.Path) []any {
	switch s.defaultAt(path).(type) {
	case bool:
		return []any{false}
	case string:
		return []any{"", nil}
	case float64:
		return []any{int64(0), nil}
	case []any:
		return []any{[]any{}, nil}
	}
	return []any{nil}
}

var version = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// Meeting lists values on both sides of one test of a value, beyond those of For and Empty.
func (s *Source) Meeting(test *flow.Condition) []any {
	text, _ := test.Constant.(string)
	bound, _ := test.Constant.(float64)
	switch test.Op {
	case flow.Equal, flow.Contains:
		return []any{asGiven(test.Constant)}
	case flow.Greater, flow.Less:
		return lists.Filter([]any{asGiven(bound + 1), asGiven(bound), asGiven(bound - 1)}, func(value any) bool { return value != int64(-1) })
	case flow.InRange:
		return []any{version.FindString(text), "0.1.0", "99.0.0"}
	}
	return nil
}

// MayBeServed is false for an API of Kubernetes' own that the cluster lacks: only another version of Kubernetes has it.
func MayBeServed(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return strings.Contains(group, ".") && !slices.Contains([]string{
		"networking.k8s.io", "rbac.authorization.k8s.io", "apiextensions.k8s.io", "admissionregistration.k8s.io", "storage.k8s.io",
		"scheduling.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io", "discovery.k8s.io", "flowcontrol.apiserver.k8s.io",
	}, group)
}

func asGiven(value any) any {
	if number, isNumber := value.(float64); isNumber && number == math.Trunc(number) {
		return int64(number)
	}
	return value
}

// choices are the constants that a path is compared with, and the enum of its schema.
func (s *Source) choices(path flow.Path) (values []any) {
	if value := s.flow.Value(path); value != nil {
		values = lists.Filter(value.Constants, func(c any) bool { return c != nil && c != "" })
	}
	enum, _ := s.schemaAt(path)["enum"].([]any)
	return lists.Map(slices.Concat(values, enum), asGiven)
}

// fills are for a switch, and for a value that is empty by default.
func (s *Source) fills(path flow.Path) []any {
	given, value := s.defaultAt(path), s.flow.Value(path)
	if _, isSwitch := given.(bool); isSwitch {
		return []any{true, false}
	}
	if encoded, _ := json.Marshal(given); value == nil || !slices.Contains([]string{"null", `""`, "[]", "{}"}, string(encoded)) {
		return nil
	}
	steps := path.Steps()
	if len(steps) == 0 || len(s.choices(path)) > 0 {
		return nil
	}
	key := strings.ToLower(steps[len(steps)-1].Key)
	switch {
	case strings.HasSuffix(key, "tolerations"):
		return []any{[]any{map[string]any{"key": Name, "operator": "Exists", "effect": "NoSchedule"}}}
	case strings.HasSuffix(key, "annotations"), strings.HasSuffix(key, "labels"), strings.HasSuffix(key, "nodeselector"):
		return []any{map[string]any{Name + "-" + key: Name}}
	case given == "":
		return []any{Name}
	case given == nil && !slices.ContainsFunc(value.Uses, func(use flow.Use) bool { return use.Kind != flow.Tested && use.Kind != flow.Switch }):
		if !slices.ContainsFunc(s.flow.Values, func(other *flow.Value) bool { return other != value && other.Path.Within(path) }) {
			return []any{true, false}
		}
	}
	return nil
}

// defaultAt gives a parent's default before its subchart's.
func (s *Source) defaultAt(path flow.Path) any {
	for _, part := range s.parts {
		rest, isWithin := path.Below(flow.PathOf(part.Keys...))
		var at any = part.Defaults
		for _, step := range rest.Steps() {
			tree, _ := at.(map[string]any)
			if list, isList := at.([]any); isList && step.Each && len(list) > 0 {
				at = list[0]
			} else {
				at = tree[step.Key]
			}
		}
		if isWithin && at != nil {
			return at
		}
	}
	return nil
}

func (s *Source) schemaAt(path flow.Path) map[string]any {
	for _, part := range s.parts {
		rest, isWithin := path.Below(flow.PathOf(part.Keys...))
		at := part.Schema
		for _, step := range rest.Steps() {
			properties, _ := at["properties"].(map[string]any)
			if step.Each {
				at, _ = at["items"].(map[string]any)
			} else {
				at, _ = properties[step.Key].(map[string]any)
			}
		}
		if isWithin && at != nil {
			return at
		}
	}
	return nil
}
