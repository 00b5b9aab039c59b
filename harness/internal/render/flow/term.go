package flow

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// term stands for whatever an expression may give when the chart is rendered. Only its table may change.
type term struct {
	shape    shape
	constant Constant
	path     Path
	name     string
	cond     *Condition
	parts    []*term
	items    []item
	table    *table
	at       site
	files    map[string][]byte

	// hash leaves out what the tables within a mutable term hold. size counts a shared part each time.
	hash    uint64
	size    int
	mutable bool
	// hasValues is false if no value can be within it.
	hasValues bool
}

// shape says which fields of a term count.
type shape uint8

const (
	constant  shape = iota // constant
	reference              // the value at path
	keyOf                  // a key or an index of the value at path
	boolean                // whether cond holds
	either                 // parts[0] if cond holds, or else parts[1]
	list                   // items
	dict                   // table
	text                   // parts, one after the other
	printed                // parts[0], as the action at prints it
	computed               // what the function name makes of parts
	builtin                // the object or field name, such as .Release.Name
	fileSet                // files, as .Files holds them
)

// item is one of a list, or an entry of a map. With many, it stands for any number of them.
type item struct {
	when       *Condition
	key, value *term
	many       bool
}

// mostSize bounds the walk of one term. A larger one is collapsed.
const mostSize = 20_000

// blur names a computed term that stands for anything made of its parts.
const blur = ""

var (
	null = literal(nil)
	// absent is the nil of a key that is not there.
	absent  = sealed(term{name: "absent"})
	nothing = literal("")
	// opaque is anything that holds no values.
	opaque = compute(blur)
)

func sealed(t term) *term {
	t.hash, t.size, t.hasValues = uint64(t.shape), 1, t.shape == reference || t.shape == keyOf
	switch t.shape {
	case constant:
		t.hash = hashOf(t.constant) + uint64(len(t.name))
	case printed:
		t.hash = hashOf(t.at)
	case reference, keyOf, computed, builtin, fileSet:
		t.hash = mix(t.hash, hashOf(string(t.path)+t.name))
	}
	if t.cond != nil {
		t.hash = mix(t.hash, t.cond.hash)
	}
	add := func(part *term) {
		t.hash, t.size, t.mutable = mix(t.hash, part.hash), min(t.size+part.size, 1<<30), t.mutable || part.mutable
		t.hasValues = t.hasValues || part.hasValues
	}
	for _, part := range t.parts {
		add(part)
	}
	for _, it := range t.items {
		add(it.value)
		if t.hash = mix(t.hash, it.when.hash); it.many {
			t.hash++
		}
	}
	return &t
}

func literal(value Constant) *term { return sealed(term{constant: value}) }

func valueAt(path Path) *term { return sealed(term{shape: reference, path: path}) }

func builtIn(name string) *term { return sealed(term{shape: builtin, name: name}) }

func listOf(items []item) *term { return sealed(term{shape: list, items: items}) }

// compute takes arguments that do not change.
func compute(function string, arguments ...*term) *term {
	return sealed(term{shape: computed, name: function, parts: arguments})
}

func whether(c *Condition) *term {
	if c == always || c == never {
		return literal(c == always)
	}
	return sealed(term{shape: boolean, cond: c})
}

func pick(c *Condition, yes, no *term) *term {
	switch {
	case c == always || yes.hash == no.hash:
		return yes
	case c == never:
		return no
	case yes.shape == list && no.shape == list && !areUnrelated(yes, no):
		return pickItems(c, yes.items, no.items)
	case yes.shape == either && yes.cond == c && c.doubts == 0:
		return pick(c, yes.parts[0], no)
	case no.shape == either && no.cond == c && c.doubts == 0:
		return pick(c, yes, no.parts[1])
	}
	return sealed(term{shape: either, cond: c, parts: []*term{yes, no}})
}

// areUnrelated reports whether two lists of constants, such as the steps of two paths, are better kept apart.
func areUnrelated(x, y *term) bool {
	return !x.hasValues && !y.hasValues && x.isExactList() && y.isExactList() && len(x.items) > 0 && len(y.items) > 0 && x.items[0] != y.items[0]
}

func (it item) same(other item) bool {
	return it.value.hash == other.value.hash && it.key == other.key && it.many == other.many && it.when.same(other.when)
}

// pickItems keeps a list that many branches append to from doubling at each.
func pickItems(c *Condition, yes, no []item) *term {
	shared := 0
	for shared < min(len(yes), len(no)) && yes[shared].same(no[shared]) {
		shared++
	}
	return listOf(slices.Concat(yes[:shared], itemsIf(c, yes[shared:]), itemsIf(not(c), no[shared:])))
}

func itemsIf(c *Condition, items []item) []item {
	return lists.Map(items, func(it item) item {
		it.when = and(c, it.when)
		return it
	})
}

func (t *term) asString() (_ string, isString bool) {
	s, isString := t.constant.(string)
	return s, isString
}

func (t *term) subject() *term { return t.parts[len(t.parts)-1] }

// concatenate takes parts that do not change.
func concatenate(parts ...*term) *term {
	kept := make([]*term, 0, len(parts))
	for _, part := range parts {
		if part.constant != "" {
			kept = append(kept, part)
		}
	}
	switch {
	case len(kept) == 0:
		return nothing
	case len(kept) == 1 && kept[0].isText():
		return kept[0]
	}
	return sealed(term{shape: text, parts: kept})
}

func (t *term) isText() bool {
	_, isString := t.asString()
	return isString || t.shape == text || t.shape == printed
}

// mapCases converts each term that an either may be.
func mapCases(t *term, convert func(*term) *term) *term {
	if t.shape != either {
		return convert(t)
	}
	return pick(t.cond, mapCases(t.parts[0], convert), mapCases(t.parts[1], convert))
}

// testCases gives the condition under which the term, whichever it is, passes a test.
func testCases(t *term, test func(*term) *Condition) *Condition {
	if t.shape != either {
		return test(t)
	}
	return choose(t.cond, testCases(t.parts[0], test), testCases(t.parts[1], test))
}

func eachCase(t *term, when *Condition, visit func(*Condition, *term)) {
	if t.shape != either {
		visit(when, t)
		return
	}
	eachCase(t.parts[0], and(when, t.cond), visit)
	eachCase(t.parts[1], and(when, not(t.cond)), visit)
}

// distinct lists the terms at which a walk of the parts stops, each once.
func distinct(t *term, descends func(*term) bool) (found []*term) {
	seen := map[uint64]bool{}
	var visit func(*term)
	visit = func(t *term) {
		if seen[t.hash] {
			return
		}
		seen[t.hash] = true
		if !descends(t) {
			found = append(found, t)
			return
		}
		for _, inner := range t.inner() {
			visit(inner)
		}
	}
	visit(t)
	return found
}

func casesOf(t *term) []*term { return distinct(t, func(t *term) bool { return t.shape == either }) }

// leavesOf has constants, values, keys, tables and built-in objects.
func leavesOf(t *term) []*term {
	return distinct(t, func(t *term) bool { return len(t.parts)+len(t.items) > 0 })
}

// bounded gives up the conditions and the order within a term that is larger than the limit. It keeps all values in it.
func bounded(t *term, limit int) *term {
	if t.size <= limit {
		return t
	}
	var kept, blurred []*term
	for _, c := range casesOf(t) {
		if c.shape == reference || c.shape == dict || c.shape == list && c.size <= limit {
			kept = append(kept, c)
		} else {
			blurred = append(blurred, c)
		}
	}
	leaves := lists.Filter(leavesOf(compute(blur, blurred...)), func(leaf *term) bool { return leaf.shape != constant || holdsAction(leaf) })
	if len(blurred) > 0 {
		kept = append(kept, compute(blur, leaves...))
	}
	return anyOf(kept)
}

// anyOf is one of some terms, and nothing tells which.
func anyOf(terms []*term) *term {
	switch len(terms) {
	case 0:
		return absent
	case 1:
		return terms[0]
	}
	return pick(unknown, anyOf(terms[:len(terms)/2]), anyOf(terms[len(terms)/2:]))
}

// keysAndValues gives any key and any value of some entries.
func keysAndValues(items []item) (keys, values *term) {
	return anyOf(lists.Map(items, func(it item) *term { return it.key })), anyOf(lists.Map(items, func(it item) *term { return it.value }))
}
