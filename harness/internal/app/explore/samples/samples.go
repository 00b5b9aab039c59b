// Package samples gives the values that a real user of a chart might give. A value is a tree as Helm reads one, and is never changed.
// An int64 is a number as --set gives it.
package samples

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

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
	// paths are those that the templates use, in order, and commented has the examples in the comments of values.yaml.
	paths     []flow.Path
	commented map[flow.Path]any
	known     memo.Map[flow.Path, []any]
}

// Of reads a chart's defaults, schemas and templates.
func Of(known *flow.Flow, parts map[string]chart.Part) *Source {
	parentsFirst := func(a, b chart.Part) int { return slices.Compare(a.Keys, b.Keys) }
	s := &Source{flow: known, parts: slices.SortedFunc(maps.Values(parts), parentsFirst), commented: map[flow.Path]any{}}
	s.paths = slices.Sorted(slices.Values(lists.Map(known.Values, func(value *flow.Value) flow.Path { return value.Path })))
	reader := comments{isRead: s.isRead, found: s.commented}
	for _, part := range s.parts {
		for _, file := range part.Files {
			if file.Name == "values.yaml" {
				reader.read(file.Data, flow.PathOf(part.Keys...))
			}
		}
	}
	return s
}

// For lists the values worth trying at a path, the plainest first. Each is tried, and paired with those of other paths.
// The search leaves out one that the path has already.
func (s *Source) For(path flow.Path) []any {
	values, _ := s.known.Get(path, func() ([]any, error) {
		at := s.slotAt(path)
		if at.isWalked() || at.isForeign {
			return nil, nil
		} else if at.kind == boolean {
			return []any{true, false}, nil
		}
		return lists.UniqueBy(slices.Concat(at.choices(), at.fills()), func(value any) string {
			encoded, _ := json.Marshal(value) // it is a tree of values
			return string(encoded)
		}), nil
	})
	return values
}

// Needed lists values for a path that a guard asks for, or at which a rendering fails. It guesses where For would rather give none.
func (s *Source) Needed(path flow.Path) []any {
	values := lists.Filter(s.For(path), func(value any) bool { return value != false })
	if len(values) == 0 && !s.slotAt(path).isForeign {
		return s.made(path, "$name")
	}
	return values
}

// IsGuess holds unless the chart or Kubernetes says that a path takes such a value:
// by a switch's default, a constant that it is compared with, its schema, an example, or the built-in field that it fills.
func (s *Source) IsGuess(path flow.Path, value any) bool {
	at := s.slotAt(path)
	if kindOf(value) == boolean {
		// Charts write false for a text or a number that is not set.
		return at.kind != boolean || len(at.elsewhere) > 0 && at.has(flow.Tested)
	}
	isSame := func(known any) bool {
		return reflect.DeepEqual(at.asWritten(known), value) || reflect.DeepEqual(known, value)
	}
	return !isEmpty(value) && !slices.ContainsFunc(slices.Concat(at.choices(), at.byField(), at.bySchema(), at.byComment(), at.besideDefault()), isSame)
}

// IsEncoded reports whether a template turns the value at a path into YAML or JSON, and so takes any.
func (s *Source) IsEncoded(path flow.Path) bool { return s.slotAt(path).isEncoded() }

// Alternatives lists values of other types and forms, of which one may be what a path takes if a guess was wrong.
func (s *Source) Alternatives(path flow.Path, guess any) []any {
	at := s.slotAt(path)
	const digest = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	scalars := []any{"$name", "$name: blue", int64(1), digest, "sha256:" + digest}
	collections := []any{
		[]any{"$name"}, []any{map[string]any{"name": "$name", "value": "blue"}}, []any{map[string]any{"name": "$name"}},
		map[string]any{"$name": "blue"}, map[string]any{"$name": map[string]any{"name": "$name"}},
	}
	all := slices.Concat(scalars, collections)
	if at.kind.isCollection() {
		all = lists.Filter(collections, func(value any) bool { return kindOf(value) == at.kind })
	} else if at.kind != unknown {
		all = scalars
	}
	return lists.Filter(s.made(path, all...), func(value any) bool { return !reflect.DeepEqual(value, guess) })
}

// Other lists values that differ from the one that a path has, for a user who changes a setting.
func (s *Source) Other(path flow.Path, current any) []any {
	values := s.For(path)
	switch current := asGiven(current).(type) {
	case string:
		if current != "" && !strings.Contains(current, "{{") {
			values = append(slices.Clip(values), current+"2")
		}
	case int64:
		values = append(slices.Clip(values), current+1)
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
	if s.slotAt(test.Path).isForeign {
		return nil
	}
	text, _ := test.Constant.(string)
	bound, _ := test.Constant.(float64)
	switch test.Op {
	case flow.Equal:
		return []any{asGiven(test.Constant)}
	case flow.Contains:
		// A mark or a unit, such as {{ or Mi, is no value by itself.
		if len(text) > 2 && strings.ContainsFunc(text, unicode.IsLetter) {
			return []any{text}
		}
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

// defaultAt gives a parent's default before its subchart's.
func (s *Source) defaultAt(path flow.Path) any {
	for _, part := range s.parts {
		if rest, isWithin := path.Below(flow.PathOf(part.Keys...)); isWithin {
			if found := valueAt(part.Defaults, rest); found != nil {
				return found
			}
		}
	}
	return nil
}
