package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// field is the value of a key. It is no use of anything yet.
func (a *analysis) field(t *term, key string) *term {
	if strings.Contains(key, hole) {
		return a.anyItem(t)
	}
	if !a.spend(1) {
		return opaque
	}
	switch t.shape {
	case either:
		return pick(t.cond, a.field(t.parts[0], key), a.field(t.parts[1], key))
	case reference:
		if key == "global" && a.subcharts[t.path] {
			return valueAt("global")
		} else if key == "AsMap" {
			return t
		}
		return valueAt(t.path.Key(key))
	case dict:
		return a.entryOf(t.table, key)
	case builtin:
		return builtinField(t, key)
	case fileSet:
		if content, exists := t.files[key]; exists {
			return literal(string(content))
		}
		return compute(key, t)
	case constant:
		return absent
	}
	return partOf(t)
}

// partOf is something within a term whose insides are not known.
func partOf(t *term) *term {
	if t.shape == computed && t.name == "index" {
		return t
	}
	return compute("index", t)
}

func (a *analysis) entryOf(t *table, key string) *term {
	found := absent
	if e, exists := t.entries[key]; exists {
		found = e.value()
	} else {
		for _, layer := range slices.Backward(t.layers) {
			found = a.overlay(a.field(layer, key), found, truth)
		}
	}
	for _, it := range t.loose {
		found = pick(unknown, it.value, found)
	}
	return found
}

func builtinField(t *term, key string) *term {
	switch name := t.name + "." + key; {
	case name == ".Release.IsUpgrade":
		return whether(atom(IsUpgrade, "", nil))
	case name == ".Release.IsInstall":
		return whether(not(atom(IsUpgrade, "", nil)))
	case t.name == lookedUp:
		return t
	default:
		return builtIn(name)
	}
}

// stepOf is Each for a key that the text does not tell, and for an index.
func stepOf(key *term) Step {
	name, isString := key.asString()
	if !isString || strings.Contains(name, hole) {
		return Step{Each: true}
	}
	return Step{Key: name}
}

// index is one step of the function of that name.
func (a *analysis) index(t, key *term) *term {
	if key.shape != keyOf || t.shape != reference || t.path != key.path {
		a.note(key, Use{Kind: Passed, Function: "index"})
	}
	return bounded(mapSpellings(key, func(key *term) *term {
		if step := stepOf(key); !step.Each {
			return a.field(t, step.Key)
		}
		return mapCases(t, func(c *term) *term {
			if n, isNumber := key.constant.(float64); isNumber && c.isExactList() && n >= 0 && n < float64(len(c.items)) {
				return c.items[int(n)].value
			}
			return a.anyItem(c)
		})
	}), mostVariableSize)
}

func (t *term) isExactList() bool {
	return t.shape == list && !slices.ContainsFunc(t.items, func(it item) bool { return it.many || it.when != always })
}

func (a *analysis) anyItem(t *term) *term {
	return mapCases(t, func(c *term) *term {
		values := lists.Map(a.itemsOf(c), func(it item) *term { return it.value })
		if len(values) == 1 && values[0].shape != constant && !values[0].mutable {
			return values[0]
		}
		return anyOf(append(values, absent))
	})
}

// itemsOf is what range goes through.
func (a *analysis) itemsOf(t *term) (items []item) {
	if !a.spend(1 + len(t.items)) {
		return nil
	}
	switch t.shape {
	case either:
		return pickItems(t.cond, a.itemsOf(t.parts[0]), a.itemsOf(t.parts[1])).items
	case reference:
		return []item{{truth(t), sealed(term{shape: keyOf, path: t.path}), valueAt(t.path.Each()), true}}
	case list:
		items = slices.Clone(t.items)
		isExact := t.isExactList()
		for i := range items {
			if items[i].key = opaque; isExact {
				items[i].key = literal(float64(i))
			}
		}
		return items
	case dict:
		for _, key := range t.table.keys() {
			value := t.table.entries[key].value()
			if when := presence(value); when != never {
				items = append(items, item{when: when, key: literal(key), value: value})
			}
		}
		items = append(items, t.table.loose...)
		for _, layer := range t.table.layers {
			items = append(items, a.itemsOf(layer)...)
		}
		return items
	case fileSet:
		for _, name := range slices.Sorted(maps.Keys(t.files)) {
			items = append(items, item{when: t.cond, key: literal(name), value: literal(string(t.files[name]))})
		}
		return items
	case constant:
		if truth(t) == never {
			return nil
		}
	}
	return []item{{truth(t), partOf(t), partOf(t), true}}
}

// hasKey notes its uses.
func (a *analysis) hasKey(t, key *term) *Condition {
	a.note(key, Use{Kind: Passed, Function: "hasKey"})
	return testCases(mapSpellings(key, func(key *term) *term { return key }), func(key *term) *Condition {
		return testCases(t, func(c *term) *Condition {
			step := stepOf(key)
			if step.Each {
				a.note(a.anyItem(c), Use{Kind: Tested, Function: "hasKey"})
				return and(truth(c), unknown)
			}
			if c.shape == dict && len(c.table.layers)+len(c.table.loose) == 0 {
				return testCases(a.field(c, step.Key), func(value *term) *Condition { return certain(value != absent) })
			}
			value := a.field(c, step.Key)
			a.note(value, Use{Kind: Tested, Function: "hasKey"})
			return presence(value)
		})
	})
}
