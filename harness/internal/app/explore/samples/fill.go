package samples

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// slot is all that the chart tells of one path.
type slot struct {
	*Source
	path  flow.Path
	given any
	uses  []flow.Use
	rules rules
	// kind is unknown if nothing tells it.
	kind kind
	// fields are those of built-in kinds that it fills by itself, and elsewhere has the other places that it fills so.
	fields    []field
	elsewhere []flow.Path
}

func (s *Source) slotAt(path flow.Path) slot {
	at := slot{Source: s, path: path, given: s.defaultAt(path), rules: s.rulesAt(path)}
	var fallback any
	if value := s.flow.Value(path); value != nil {
		at.uses = value.Uses
		fallback, _ = lists.First(value.Fallbacks, func(c any) bool { return !isEmpty(c) })
	}
	for _, place := range lists.Unique(lists.Map(at.uses, func(use flow.Use) flow.Field { return use.Field })) {
		if place.Partial || place.Path == "" {
			continue
		}
		if f, exists := fieldAt(place); !exists {
			at.elsewhere = append(at.elsewhere, place.Path)
		} else if !f.takesAnyText(place) {
			at.fields = append(at.fields, f)
		}
	}
	at.kind = cmp.Or(kindOf(at.given), cmp.Or(at.rules.kinds()...), kindOf(s.commented[path]), kindOf(fallback))
	return at
}

func (at slot) has(kinds ...flow.UseKind) bool {
	return slices.ContainsFunc(at.uses, func(use flow.Use) bool { return slices.Contains(kinds, use.Kind) })
}

func (at slot) isGivenTo(functions ...string) bool {
	return slices.ContainsFunc(at.uses, func(use flow.Use) bool { return slices.Contains(functions, use.Function) })
}

func (at slot) isEncoded() bool {
	return at.isGivenTo("toYaml", "toJson", "toYamlPretty", "toPrettyJson", "toRawJson", "mustToJson", "toToml")
}

// needsText reports whether a function takes it that takes only text.
func (at slot) needsText() bool {
	return !at.isEncoded() && (at.has(flow.Templated) || at.isGivenTo("b64enc", "indent", "nindent", "trim", "upper", "lower", "trunc", "replace"))
}

// fills asks each source in turn. One that knows that nothing should be given returns an empty list that is not nil.
func (at slot) fills() []any {
	if at.kind == boolean {
		return []any{true, false}
	}
	if !isEmpty(at.given) {
		return at.besideDefault()
	}
	if len(at.choices(at.path)) > 0 && !at.kind.isCollection() && !at.has(flow.Printed) || len(at.rules.choices()) > 0 {
		return nil
	}
	for _, source := range []func() []any{at.byField, at.bySchema, at.byComment, at.byShape, at.byName, at.byKind} {
		if values := source(); values != nil {
			return lists.Map(values, at.asWritten)
		}
	}
	return nil
}

// besideDefault has what users give in place of a default that would do.
func (at slot) besideDefault() []any {
	e := at.fieldExample()
	if len(at.fields) == 0 {
		e = exampleNamed(at.path, at.kind.admits)
	}
	switch {
	case e != nil && e.Always && at.kind.isCollection() == kindOf(e.Values[0]).isCollection() && at.has(flow.Printed, flow.Ranged):
		return at.made(at.path, lists.Filter(e.Values, func(value any) bool { return at.rules.admit(kindOf(value)) })...)
	case at.kind == list && at.has(flow.Ranged) && kindOf(at.commented[at.path]) == list:
		return at.byComment()
	}
	return nil
}

// asWritten turns a value into text where the chart takes it as text.
func (at slot) asWritten(value any) any {
	switch own := kindOf(value); {
	case own.isCollection() && at.kind == text && at.needsText():
		encoded, _ := yaml.Marshal(value) // it is a tree of values
		return string(encoded)
	case own == number && (at.needsText() || !at.rules.admit(number)):
		return fmt.Sprint(value)
	}
	return value
}

func (at slot) fieldExample() *example {
	// A number fits more fields than a name does.
	f, found := lists.First(at.fields, func(f field) bool { return f.example != nil && f.kind() != text })
	if !found {
		f, _ = lists.First(at.fields, func(f field) bool { return f.example != nil })
	}
	return f.example
}

func (at slot) byField() []any {
	e := at.fieldExample()
	if e == nil {
		return nil
	}
	// The chart's own example counts where it is at odds with the field, or is taken apart.
	documented, stock := at.byComment(), at.made(at.path, e.Values...)
	if len(documented) > 0 && len(stock) > 0 && kindOf(documented[0]).isCollection() {
		if kindOf(documented[0]) != kindOf(stock[0]) || at.has(flow.Ranged) {
			return slices.Concat(documented, lists.Filter(stock, func(value any) bool { return at.kind.admits(kindOf(value)) }))
		}
	}
	return stock
}

func (at slot) bySchema() []any {
	if value := at.rules.example(); value != nil {
		return []any{asGiven(value)}
	}
	for _, format := range at.rules.listed("format") {
		if e := exampleNamed(flow.PathOf(strings.TrimSuffix(fmt.Sprint(format), "v4")), text.admits); e != nil {
			return at.made(at.path, e.Values...)
		}
	}
	return nil
}

func oneOrNone(value any) []any {
	if value == nil {
		return nil
	}
	return []any{value}
}

func (at slot) byComment() []any {
	value := at.commented[at.path]
	if value == nil || hasPlaceholder(value) || !at.rules.admit(kindOf(value)) {
		return nil
	}
	if kindOf(value) == boolean {
		return []any{true, false}
	}
	// A word in a comment is often a stand-in, such as SECRET. A field's own type is the better guide.
	if kindOf(value) == text && (at.kind.isCollection() || slices.ContainsFunc(at.fields, func(f field) bool { return f.kind() != list })) {
		return nil
	}
	return []any{asGiven(value)}
}

func (at slot) admits(k kind) bool {
	if len(at.fields) > 0 {
		return at.fields[0].kind().admits(k) && (k != number || at.fields[0].kind() == number)
	}
	return at.kind.admits(k) && (k.isCollection() || !at.has(flow.Ranged))
}

// byName goes by the name of the field that it fills, and then by its own.
func (at slot) byName() []any {
	if slices.ContainsFunc(at.fields, field.isBytes) {
		return nil
	}
	for _, path := range append(slices.Clip(at.elsewhere), at.path) {
		if e := exampleNamed(path, at.admits); e != nil {
			return at.made(at.path, e.Values...)
		}
	}
	return nil
}

// byKind gives any value of the right type, where any would do.
func (at slot) byKind() []any { return at.made(at.path, at.anyOfKind()...) }

func (at slot) anyOfKind() []any {
	switch {
	case len(at.fields) > 0 && at.fields[0].kind() == boolean:
		return []any{true, false}
	case len(at.fields) > 0:
		return oneOrNone(at.fields[0].plain())
	case at.kind == unknown && at.has(flow.Tested, flow.Switch) && at.isOnlyTested():
		return []any{true, false}
	case at.kind == number:
		return []any{3.0}
	case at.kind == list && (at.isGivenTo("join") || at.isInText()):
		return []any{[]any{"$name", "$name-b"}}
	case at.kind == mapping && at.isInText():
		return []any{map[string]any{"$name": "blue", "$name-b": "green"}}
	case at.kind.isCollection(), at.isGivenTo("fromYaml", "fromJson"):
		return nil
	case at.isGivenTo("indent", "nindent") && !at.isEncoded():
		if at.isInText() {
			return []any{"$name: blue\n$name-b: green\n"}
		}
		return nil
	case at.kind == text, at.isGivenTo("quote", "squote", "b64enc"), at.isInText() && !at.isEncoded():
		return []any{"$name"}
	}
	return nil
}

func (at slot) isOnlyTested() bool {
	return len(at.below(at.path)) == 0 && !at.has(flow.Compared, flow.Ranged, flow.Keyed, flow.Required, flow.Printed, flow.Passed, flow.Templated)
}

// isInText reports whether it is printed, and only into text that Kubernetes does not read, such as a file of a ConfigMap.
func (at slot) isInText() bool {
	return at.has(flow.Printed) && !slices.ContainsFunc(at.uses, func(use flow.Use) bool {
		f, exists := fieldAt(use.Field)
		isData := strings.HasPrefix(string(use.Field.Path), "data.") && use.Field.Partial
		return use.Kind == flow.Printed && !isData && (!exists || !f.takesAnyText(use.Field))
	})
}
