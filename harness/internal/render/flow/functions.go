package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// apply calls a function. One that it does not know reads all of its arguments, if its result is used.
func (a *analysis) apply(name string, arguments []*term) *term {
	if rest, isStrict := strings.CutPrefix(name, "must"); isStrict && rest != "" {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	for _, argument := range arguments {
		if !a.spend(argument.size) {
			return opaque
		}
	}
	if c := a.applyTest(name, arguments); c != nil {
		return whether(c)
	}
	for _, family := range []func(string, []*term) *term{a.applyControl, a.applyToMap, a.applyToList, a.applyToText} {
		if result := family(name, arguments); result != nil {
			return result
		}
	}
	return a.computeNow(name, arguments)
}

func (a *analysis) computeNow(name string, arguments []*term) *term {
	if result, isFolded := fold(name, arguments...); isFolded {
		return result
	}
	return compute(name, lists.Map(arguments, a.frozen)...)
}

// frozen is a term as a function takes it that makes text of it.
func (a *analysis) frozen(t *term) *term {
	if !t.mutable {
		return t
	}
	return a.snapshot(a.flattened(t, mostEncodedWeight))
}

// applyTest gives nil for a function that is not one of its own, as do the other families.
func (a *analysis) applyTest(name string, arguments []*term) *Condition {
	if len(arguments) == 0 {
		return nil
	}
	first, last := arguments[0], arguments[len(arguments)-1]
	switch name {
	case "not", "empty":
		return not(a.test(first))
	case "all":
		return and(lists.Map(arguments, a.test)...)
	case "any":
		return or(lists.Map(arguments, a.test)...)
	case "eq", "deepEqual":
		return or(lists.Map(arguments[1:], func(other *term) *Condition { return a.equal(first, other) })...)
	case "ne":
		return not(a.equal(first, last))
	case "gt":
		return a.greater(first, last)
	case "lt":
		return a.greater(last, first)
	case "ge":
		return not(a.greater(last, first))
	case "le":
		return not(a.greater(first, last))
	case "contains", "hasPrefix", "hasSuffix":
		return a.contains(name, first, last)
	case "has":
		return a.has(first, last)
	case "hasKey":
		return a.hasKey(first, last)
	case "semverCompare":
		return a.inRange(first, last)
	case "kindIs", "typeIs", "typeIsLike":
		if kind, isKnown := first.asString(); isKnown {
			a.note(last, Use{Kind: Tested, Function: name})
			return ofKind(last, kind)
		}
	}
	return nil
}

func (a *analysis) applyControl(name string, arguments []*term) *term {
	switch count := len(arguments); {
	case name == "include" && count == 2:
		return a.include(arguments[0], arguments[1])
	case name == "tpl" && count == 2:
		return a.tpl(arguments[0], arguments[1])
	case name == "required" && count == 2:
		a.note(arguments[1], Use{Kind: Required, Function: name})
		a.guard(name, arguments[0], arguments[1])
		return arguments[1]
	case name == "fail" && count == 1:
		a.guard(name, arguments[0], null)
		return nothing
	case name == "lookup":
		a.note(compute(name, arguments...), Use{Kind: Passed})
		return builtIn(lookedUp)
	case name == "default" && count == 1:
		return arguments[0]
	case name == "default" && count == 2:
		return a.orElse(arguments[1], arguments[0])
	case name == "coalesce":
		result := null
		for _, argument := range slices.Backward(arguments) {
			result = a.orElse(argument, result)
		}
		return result
	case name == "ternary" && count == 3:
		return pick(a.test(arguments[2]), arguments[0], arguments[1])
	}
	return nil
}

func (a *analysis) orElse(value, fallback *term) *term {
	a.note(value, Use{Kind: Tested, Function: "default"})
	a.suggestFallback(value, fallback)
	return pick(truth(value), notEmpty(value), fallback)
}

func (a *analysis) suggestFallback(value, fallback *term) {
	if fallback.constant == nil {
		return
	}
	eachCase(value, never, func(_ *Condition, c *term) {
		if c.shape == reference {
			a.suggest(c.path, fallback.constant, true)
		}
	})
}

func (a *analysis) applyToMap(name string, arguments []*term) *term {
	if name == "dict" {
		made := a.newDict()
		for pair := range slices.Chunk(arguments, 2) {
			a.set(made, pair[0], append(slices.Clip(pair), nothing)[1])
		}
		return made
	}
	if len(arguments) == 0 {
		return nil
	}
	switch first, rest := arguments[0], arguments[1:]; {
	case name == "index":
		return a.indexAll(first, rest)
	case name == "get" && len(rest) == 1:
		return orIfAbsent(a.index(first, rest[0]), nothing)
	case name == "dig" && len(rest) >= 2:
		return a.dig(arguments)
	case name == "set" && len(rest) == 2:
		a.set(first, rest[0], rest[1])
		return first
	case name == "unset" && len(rest) == 1:
		a.set(first, rest[0], absent)
		return first
	case name == "merge" || name == "mergeOverwrite":
		return a.merge(first, rest, name == "mergeOverwrite")
	case name == "deepCopy":
		return a.detached(first)
	case name == "omit":
		return a.omit(first, rest)
	case name == "pick":
		return a.pickKeys(first, rest)
	case name == "pluck":
		return listOf(lists.Map(rest, func(from *term) item { return item{when: a.hasKey(from, first), value: a.index(from, first)} }))
	case name == "keys" || name == "values":
		items := a.allItems(name, arguments)
		for i := range items {
			if name == "keys" {
				items[i].value = items[i].key
			}
		}
		return unordered(items)
	}
	return nil
}

func (a *analysis) indexAll(t *term, keys []*term) *term {
	for _, key := range keys {
		t = a.index(t, key)
	}
	return t
}

func orIfAbsent(t, fallback *term) *term {
	return mapCases(t, func(c *term) *term {
		if c == absent {
			return fallback
		}
		return c
	})
}

func (a *analysis) dig(arguments []*term) *term {
	last := len(arguments) - 1
	found, fallback := a.indexAll(arguments[last], arguments[:last-1]), arguments[last-1]
	a.note(found, Use{Kind: Tested, Function: "dig"})
	a.suggestFallback(found, fallback)
	return pick(presence(found), found, fallback)
}

// shallowCopy shares the tables within.
func (a *analysis) shallowCopy(t *term) *term {
	copied := a.newDict()
	a.mergeInto(copied, t, true)
	return copied
}

// omit keeps a value that it takes a key from among the layers, so all of that is still read if the result is printed.
func (a *analysis) omit(t *term, keys []*term) *term {
	copied := a.shallowCopy(t)
	for _, key := range keys {
		a.note(key, Use{Kind: Passed, Function: "omit"})
		step := stepOf(spelled(key))
		if !step.Each {
			delete(copied.table.entries, step.Key)
			continue
		}
		for _, name := range copied.table.keys() {
			a.put(copied, name, pick(unknown, a.field(copied, name), absent))
		}
	}
	return copied
}

func (a *analysis) pickKeys(t *term, keys []*term) *term {
	picked := a.newDict()
	for _, key := range keys {
		a.set(picked, key, pick(a.hasKey(t, key), a.index(t, key), absent))
	}
	return picked
}

func (a *analysis) allItems(function string, sources []*term) (items []item) {
	for _, source := range sources {
		a.note(source, Use{Kind: Ranged, Function: function})
		items = append(items, a.itemsOf(source)...)
	}
	return items
}

// unordered is a list of items whose order and number are not known.
func unordered(items []item) *term {
	for i := range items {
		items[i].many = true
	}
	return listOf(items)
}

func (a *analysis) applyToList(name string, arguments []*term) *term {
	if name == "list" || name == "tuple" {
		return listOf(lists.Map(arguments, func(value *term) item { return item{when: always, value: value} }))
	}
	if len(arguments) == 0 {
		return nil
	}
	switch first, rest := arguments[0], arguments[1:]; name {
	case "concat":
		return listOf(a.listItems(name, arguments...))
	case "append", "push", "prepend":
		items := a.listItems(name, first)
		added := lists.Map(rest, func(value *term) item {
			return item{when: always, value: value, many: a.frame.loop != nil && a.frame.loop.repeats}
		})
		if name == "prepend" {
			return listOf(append(added, items...))
		}
		return listOf(append(items, added...))
	case "compact", "without":
		return listOf(lists.Map(a.listItems(name, first), func(it item) item {
			if name == "compact" {
				it.when = and(it.when, a.test(it.value))
			}
			for _, unwanted := range rest {
				it.when = and(it.when, not(a.equal(it.value, unwanted)))
			}
			return it
		}))
	case "uniq", "sortAlpha", "toStrings":
		return unordered(a.listItems(name, first))
	case "first", "last", "rest", "initial", "reverse", "slice":
		a.note(compute(name, rest...), Use{Kind: Passed})
		return mapCases(first, func(c *term) *term { return a.cutList(name, c) })
	}
	return nil
}

// listItems leaves the items of a list as they are, so that pickItems knows them again.
func (a *analysis) listItems(function string, sources ...*term) (items []item) {
	for _, source := range sources {
		if source.shape == list {
			items = append(items, source.items...)
		} else {
			items = append(items, a.allItems(function, []*term{source})...)
		}
	}
	a.spend(len(items))
	return items
}

func (a *analysis) cutList(function string, t *term) *term {
	items := a.listItems(function, t)
	switch isExact := t.isExactList() && len(items) > 0; {
	case isExact && function == "first":
		return items[0].value
	case isExact && function == "last":
		return items[len(items)-1].value
	case isExact && function == "rest":
		return listOf(items[1:])
	case isExact && function == "initial":
		return listOf(items[:len(items)-1])
	case function == "first" || function == "last":
		return a.anyItem(t)
	case function == "reverse" && isExact:
		slices.Reverse(items)
		return listOf(items)
	}
	return unordered(itemsIf(unknown, items))
}

func (a *analysis) applyToText(name string, arguments []*term) *term {
	if len(arguments) == 0 {
		return nil
	}
	switch last := arguments[len(arguments)-1]; name {
	case "printf":
		return format(lists.Map(arguments, a.snapshot))
	case "print":
		return concatenate(lists.Map(arguments, a.snapshot)...)
	case "cat":
		return joined(" ", lists.Map(arguments, a.snapshot))
	case "join":
		if separator, isKnown := arguments[0].asString(); isKnown && last.isExactList() {
			return joined(separator, a.ownItems(a.snapshot(last)))
		}
	case "splitList", "split":
		return mapSpellings(last, func(whole *term) *term { return a.split(name, arguments[0], whole) })
	case "len":
		if last.isExactList() {
			return literal(float64(len(last.items)))
		}
	case "fromYaml", "fromJson", "fromYamlArray", "fromJsonArray":
		return a.detached(a.flattened(decoded(last), mostDecodedWeight))
	}
	return nil
}

func joined(separator string, terms []*term) *term {
	var parts []*term
	for _, t := range terms {
		parts = append(parts, literal(separator), t)
	}
	return concatenate(parts[min(len(parts), 1):]...)
}

func (a *analysis) split(function string, separator, whole *term) *term {
	pieces, isFolded := fold("splitList", separator, whole)
	switch {
	case !isFolded:
		return compute(function, separator, whole)
	case function == "splitList":
		return pieces
	}
	byNumber := map[string]*term{}
	for i, piece := range pieces.items {
		byNumber[fmt.Sprint("_", i)] = piece.value
	}
	return a.dictOf(byNumber)
}

var encoders = setOf("toYaml toYamlPretty toJson toPrettyJson toRawJson")

// decoded is what fromYaml makes of a text. Of one that toYaml has made, it is the value again.
func decoded(t *term) *term {
	switch t.shape {
	case either:
		return mapCases(t, decoded)
	case reference:
		return pick(atom(OfKind, t.path, "string"), compute("fromYaml", t), t)
	case text, printed:
		if parts := lists.Filter(t.parts, func(part *term) bool { return !isBlank(part) }); len(parts) == 1 {
			return decoded(parts[0])
		}
	case computed:
		if encoders[t.name] {
			return t.subject()
		} else if t.name == "tpl" || t.name == "trim" || t.name == "indent" || t.name == "nindent" {
			return decoded(t.subject())
		}
	}
	return compute("fromYaml", t)
}

func isBlank(t *term) bool {
	s, isString := t.asString()
	return isString && strings.TrimSpace(s) == "" || t.shape == either && isBlank(t.parts[0]) && isBlank(t.parts[1])
}
