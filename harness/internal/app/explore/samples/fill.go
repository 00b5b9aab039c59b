package samples

import (
	"cmp"
	"fmt"
	"regexp"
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
	// isForeign marks a key that the templates look for in a map, and that a user would not put there.
	isForeign bool
}

func (s *Source) slotAt(path flow.Path) slot {
	at := slot{Source: s, path: path, given: s.defaultAt(path), rules: s.rulesAt(path)}
	var fallback any
	if value := s.flow.Value(path); value != nil {
		at.uses = value.Uses
		fallback, _ = lists.First(value.Fallbacks, func(c any) bool { return !isEmpty(c) })
	}
	printed := lists.Filter(at.uses, func(use flow.Use) bool { return use.Kind.Whole() })
	for _, place := range lists.Unique(lists.Map(printed, func(use flow.Use) flow.Field { return use.Field })) {
		// A repository may stand alone where the tag is empty, and is no whole image for that.
		isPart := func(use flow.Use) bool {
			return use.Field.Partial && use.Field.Path == place.Path && strings.HasSuffix(string(place.Path), ".image")
		}
		isImagePart := strings.HasSuffix(string(place.Path), ".image") && partOfImage.MatchString(string(path))
		if place.Partial || place.Path == "" || isImagePart || slices.ContainsFunc(printed, isPart) {
			continue
		}
		if f, exists := fieldAt(place); !exists {
			at.elsewhere = append(at.elsewhere, place.Path)
		} else if !f.takesAnyText(place) {
			at.fields = append(at.fields, f)
		}
	}
	if steps := path.Steps(); at.given == nil && len(steps) > 1 && s.commented[path] == nil {
		at.inherit(s.slotAt(path.Parent()), steps[len(steps)-1])
	}
	// A template that takes an item for the top scope has lost its dot. No user makes up for that.
	at.isForeign = at.isForeign || at.given == nil && ofScope.MatchString(string(path))
	at.kind = cmp.Or(kindOf(at.given), cmp.Or(at.rules.kinds()...), kindOf(s.commented[path]), kindOf(fallback))
	return at
}

var partOfImage = regexp.MustCompile(`(?i)(tag|digest|sha|sha256|registry|version)$`)

var ofScope = regexp.MustCompile(`\.(Values|Release|Chart|Capabilities|Template|Files)(\.|$)`)

// inherit types a part of a value that fills a field whole.
func (at *slot) inherit(parent slot, step flow.Step) {
	if len(parent.fields) == 0 || !parent.fields[0].kind().isCollection() || step.Each && len(at.fields) > 0 {
		return
	}
	own, exists := parent.fields[0].below(step)
	isStandardLabel := strings.HasPrefix(step.Key, "app.kubernetes.io/") || strings.HasPrefix(step.Key, "helm.sh/")
	if at.isForeign = !exists && !at.has(flow.Printed) || isStandardLabel; exists && len(at.fields) == 0 && own.example != nil {
		at.fields = []field{own}
	}
}

// isWalked is true of "any key" of a map whose keys are the chart's own, as when a named template turns a whole tree into flags.
func (at slot) isWalked() bool {
	parent := at.path.Parent()
	given := at.defaultAt(parent)
	return strings.Contains("."+string(at.path)+".", ".*.*.") || strings.HasPrefix(string(at.path), "*") ||
		at.path == parent.Each() && kindOf(given) == mapping && !isEmpty(given)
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

// choices are the constants that it is compared with, and the enum of its schema.
func (at slot) choices() (values []any) {
	// What is looked for in a text, such as a unit or a prefix, is no value by itself.
	isHeldWhole := func(use flow.Use) bool {
		return use.Kind == flow.Compared && !slices.Contains([]string{"contains", "hasPrefix", "hasSuffix", "regexMatch", "semverCompare"}, use.Function)
	}
	if value := at.flow.Value(at.path); slices.ContainsFunc(at.uses, isHeldWhole) {
		values = slices.Clone(value.Constants)
		for _, branch := range value.Decides {
			for _, test := range branch.Body.Condition.Atoms() {
				if test.Path == at.path && (test.Op == flow.Contains || test.Op == flow.InRange) {
					values = slices.DeleteFunc(values, func(c any) bool { return c == test.Constant })
				}
			}
		}
	}
	if at.kind != text && (slices.Contains(values, "true") || slices.Contains(values, "false")) {
		return []any{true, false}
	}
	isUsable := func(value any) bool { return !isEmpty(value) && value != "<nil>" && !at.kind.isCollection() }
	return lists.Map(slices.Concat(lists.Filter(values, isUsable), slices.DeleteFunc(at.rules.choices(), isEmpty)), asGiven)
}

// fills asks each source in turn. One that knows that nothing should be given returns an empty list that is not nil.
func (at slot) fills() []any {
	if !isEmpty(at.given) {
		return at.besideDefault()
	}
	if len(at.choices()) > 0 && !at.kind.isCollection() && !at.has(flow.Printed) || len(at.rules.choices()) > 0 {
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
	case own.isCollection() && (at.kind == text || at.kind == unknown && !at.has(flow.Ranged, flow.Keyed)) && at.needsText():
		encoded, _ := yaml.Marshal(value) // it is a tree of values
		return string(encoded)
	case own == number && (at.needsText() && len(at.fields) == 0 || !at.rules.admit(number)):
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
	if value := at.rules.example(); value != nil && at.kind.admits(kindOf(value)) {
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
	return []any{at.withoutBlanks(at.path, asGiven(value))}
}

// withoutBlanks fills in the texts that an example leaves to its reader, where the templates cannot do without them.
func (s *Source) withoutBlanks(path flow.Path, example any) any {
	switch example := example.(type) {
	case string:
		if example == "" && s.isNeeded(path) {
			return s.madeName(path)
		}
	case []any:
		return lists.Map(example, func(item any) any { return s.withoutBlanks(path.Each(), item) })
	case map[string]any:
		filled := map[string]any{}
		for key, inner := range example {
			filled[key] = s.withoutBlanks(path.Key(key), inner)
		}
		return filled
	}
	return example
}

func (at slot) admits(k kind) bool {
	if len(at.fields) > 0 {
		return at.fields[0].kind().admits(k) && (k != number || at.fields[0].kind() == number)
	}
	if at.kind == unknown && k.isCollection() {
		return at.isEncoded() || at.has(flow.Ranged, flow.Keyed, flow.Passed, flow.Lost) || at.isGivenTo("join")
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
		if parent := strings.ToLower(string(at.path.Parent())); strings.HasSuffix(parent, "annotations") || strings.HasSuffix(parent, "labels") {
			return []any{"true"}
		}
		return []any{true, false}
	case at.kind == number:
		return []any{3.0}
	case at.kind == list && (at.isGivenTo("join") || at.isInText()):
		return []any{[]any{"$name", "$name-b"}}
	case at.kind == mapping && at.isInText():
		return []any{map[string]any{"$name": "blue", "$name-b": "green"}}
	case at.kind.isCollection(), at.isGivenTo("fromYaml", "fromJson") && !at.isInText():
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
