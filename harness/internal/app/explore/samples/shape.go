package samples

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// below lists the steps from a path that lead to one that the templates use.
func (s *Source) below(path flow.Path) (steps []flow.Step) {
	first, _ := slices.BinarySearch(s.paths, path+".")
	for _, other := range s.paths[first:] {
		rest, isBelow := strings.CutPrefix(string(other), string(path)+".")
		if !isBelow {
			break
		}
		steps = append(steps, flow.Path(rest).Steps()[0])
	}
	return lists.Unique(steps)
}

func (s *Source) isRead(path flow.Path) bool {
	return s.flow.Value(path) != nil || len(s.below(path)) > 0
}

// byShape builds a value of the parts that the templates read, or that the schema asks for.
func (at slot) byShape() []any {
	steps := at.below(at.path)
	if slices.Contains(steps, flow.Step{Each: true}) || at.kind == list && len(at.rulesAt(at.path.Each()).kinds()) > 0 {
		return at.collection()
	}
	if at.kind != mapping && at.kind != unknown {
		return nil
	}
	// What is passed on whole has more to it than the templates read.
	if named := at.byName(); at.isEncoded() && named != nil {
		return named
	}
	return oneOrNone(at.record(steps))
}

// collection has one item, since a second would need other names and ports. Plain values come in twos.
func (at slot) collection() []any {
	each := at.slotAt(at.path.Each())
	isMap := at.kind == mapping || at.kind != list && at.has(flow.Keyed)
	hasParts := slices.ContainsFunc(at.below(each.path), func(step flow.Step) bool { return !step.Each || !each.has(flow.Printed) })
	if at.kind == unknown {
		at.kind = map[bool]kind{true: mapping, false: list}[isMap]
	}
	named := at.byName()
	if len(named) > 0 && at.suits(Below(named[0], flow.Step{Each: true}), each) {
		return named
	}
	item, found := lists.First(at.For(each.path), func(value any) bool { return value != false && (hasParts || !each.has(flow.Ranged)) })
	if !found && !hasParts && (!each.isEncoded() || each.isInText()) && each.has(flow.Printed) {
		item, found = at.madeName(at.path), true
	}
	key := at.madeName(at.path)
	switch {
	case !found:
		return nil
	case isMap && kindOf(item) == text:
		return []any{map[string]any{key: item, key + "-b": item}}
	case isMap:
		return []any{map[string]any{key: item}}
	}
	if name, isText := item.(string); isText && madeUp.MatchString(name) {
		return []any{[]any{name, madeUp.ReplaceAllString(name, "$0-b")}}
	}
	return []any{[]any{item}}
}

// suits reports whether an item of a stock example is what the templates take an item for.
func (at slot) suits(item any, each slot) bool {
	if len(each.fields) > 0 && !each.fields[0].kind().admits(kindOf(item)) {
		return false
	}
	parts := at.below(each.path)
	record, isRecord := item.(map[string]any)
	if !isRecord {
		return len(parts) == 0
	}
	if len(parts) == 0 {
		return each.isEncoded()
	}
	return slices.ContainsFunc(parts, func(step flow.Step) bool { return Below(record, step) != nil }) &&
		!slices.ContainsFunc(parts, func(step flow.Step) bool { return Below(record, step) == nil && at.isNeeded(each.path.Step(step)) })
}

// mostDepth ends a schema that asks for itself.
const mostDepth = 12

// record has the keys that a map cannot do without, or else one of the others. It is nil if a value is not known for each.
func (at slot) record(steps []flow.Step) any {
	if len(at.path.Steps()) > mostDepth {
		return nil
	}
	keys := lists.Map(steps, func(step flow.Step) string { return step.Key })
	needed := lists.Filter(keys, func(key string) bool {
		return key == "enabled" || key == "name" || at.isNeeded(at.path.Key(key)) && !ofScope.MatchString("."+key)
	})
	record := map[string]any{}
	for _, key := range lists.Unique(needed, at.rules.required()) {
		path := at.path.Key(key)
		inner := at.slotAt(path)
		if values := at.For(path); len(values) > 0 {
			record[key] = values[0]
		} else if len(at.below(path)) == 0 && !inner.isEncoded() && len(inner.fields) == 0 && !inner.kind.isCollection() {
			record[key] = at.madeName(path)
		} else {
			return nil
		}
	}
	for _, key := range keys {
		if values := at.For(at.path.Key(key)); len(record) == 0 && len(values) > 0 {
			record[key] = values[0]
		}
	}
	if len(record) == 0 {
		return nil
	}
	return record
}

// isNeeded reports whether the templates use a value, or a part of it, without asking whether it is there.
func (s *Source) isNeeded(path flow.Path) bool {
	at := s.slotAt(path)
	switch {
	case at.has(flow.Required):
		return true
	case at.has(flow.Tested), at.uses != nil && len(s.flow.Value(path).Fallbacks) > 0:
		return false
	}
	return at.has(flow.Printed, flow.Passed, flow.Templated, flow.Ranged) || len(s.below(path)) > 0
}
