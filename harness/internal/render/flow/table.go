package flow

import (
	"maps"
	"slices"
)

// table is a map that a template has made, or the context of a chart. set and merge change it in place.
type table struct {
	entries map[string]entry
	// loose has the entries whose keys the text does not tell.
	loose []item
	// layers are what was merged in, the strongest first. They answer for the keys that are not in entries.
	layers []*term
	// backing is the values that a change of this table changes too.
	backing []Path
	// born orders it among calls and loops, and scope is where it was made.
	born  int
	scope *scope
	// busy keeps a walk out of a table that holds itself.
	busy bool
}

// entry is latest for as long as the scope that wrote it lasts, and settled from then on.
type entry struct {
	settled, latest *term
	scope           *scope
}

// scope is one run of an arm.
type scope struct{ ended bool }

func (e entry) value() *term {
	if e.scope != nil && !e.scope.ended {
		return e.latest
	}
	return e.settled
}

func (t *table) keys() []string { return slices.Sorted(maps.Keys(t.entries)) }

// isWrapper reports whether it is nothing but its layers, which may then be lists or scalars too.
func (t *table) isWrapper() bool { return len(t.entries)+len(t.loose) == 0 && len(t.layers) > 0 }

func (t *table) visit(walk func()) {
	if !t.busy {
		t.busy = true
		walk()
		t.busy = false
	}
}

func (a *analysis) newDict() *term {
	a.clock++
	own := &table{entries: map[string]entry{}, born: a.clock, scope: a.scope}
	return &term{shape: dict, table: own, hash: hashOf(a.clock), size: 1, mutable: true, hasValues: true}
}

// fingerprint is equal for terms that hold the same now.
func (a *analysis) fingerprint(t *term) (sum uint64) {
	if !t.mutable || !a.spend(1) {
		return t.hash
	}
	parts, items := t.parts, t.items
	if t.shape == dict {
		if t.table.busy {
			return 0
		}
		t.table.busy = true
		defer func() { t.table.busy = false }()
		parts, items = t.table.layers, t.table.loose
		for key, e := range t.table.entries {
			sum += mix(hashOf(key), a.fingerprint(e.value()))
		}
	} else if t.cond != nil {
		sum = t.cond.hash
	}
	for _, part := range parts {
		sum = mix(sum, a.fingerprint(part))
	}
	for _, it := range items {
		sum = mix(mix(sum, it.when.hash), a.fingerprint(it.value))
	}
	return mix(sum, uint64(t.shape))
}

// snapshot copies the tables within a term.
func (a *analysis) snapshot(t *term) *term {
	if !t.mutable || t.shape != dict && t.shape != either && t.shape != list || !a.spend(1) {
		return t
	}
	copyItems := func(items []item) []item {
		items = slices.Clone(items)
		for i := range items {
			items[i].value = a.snapshot(items[i].value)
		}
		return items
	}
	switch t.shape {
	case either:
		return mapCases(t, a.snapshot)
	case list:
		return listOf(copyItems(t.items))
	}
	copied := t
	t.table.visit(func() {
		copied = a.newDict()
		copied.table.layers, copied.table.loose = slices.Clone(t.table.layers), copyItems(t.table.loose)
		for key, e := range t.table.entries {
			copied.table.entries[key] = entry{settled: a.snapshot(e.value())}
		}
	})
	return copied
}

// detached is a copy that can be changed without changing the values.
func (a *analysis) detached(t *term) *term {
	return mapCases(t, func(c *term) *term {
		if c.shape != reference && c.shape != computed {
			return a.snapshot(c)
		}
		wrapper := a.newDict()
		wrapper.table.layers = []*term{c}
		return wrapper
	})
}

// unwrapped takes a table that is only layers for the first of them that is not empty.
func unwrapped(t *term) *term {
	if !t.mutable {
		return t
	}
	return mapCases(t, func(c *term) *term {
		if c.shape != dict || !c.table.isWrapper() {
			return c
		}
		result := c
		c.table.visit(func() {
			for i, layer := range slices.Backward(c.table.layers) {
				if layer = unwrapped(layer); i == len(c.table.layers)-1 {
					result = layer
				} else {
					result = pick(truth(layer), layer, result)
				}
			}
		})
		return result
	})
}

// writing notes a change, and gives the condition under which the table has it once the current arm has ended.
func (a *analysis) writing(t *table) *Condition {
	a.oldestWritten = min(a.oldestWritten, t.born)
	switch {
	case t.scope == a.scope:
		return always
	case t.born > a.frame.born:
		return a.frame.when
	}
	return and(a.frame.reach(), a.frame.when)
}

func (a *analysis) put(target *term, key string, value *term) {
	settled := value
	if when := a.writing(target.table); when != always {
		before := a.field(target, key)
		if e, exists := target.table.entries[key]; exists {
			before = e.settled
		}
		settled = bounded(pick(when, value, before), mostVariableSize)
	}
	target.table.entries[key] = entry{settled, value, a.scope}
}

func (a *analysis) putLoose(t *table, it item) {
	it.when, it.many = and(a.writing(t), it.when), true
	isSame := func(other item) bool { return other.key.hash == it.key.hash && other.value.hash == it.value.hash }
	if !slices.ContainsFunc(t.loose, isSame) {
		t.loose = append(t.loose, it)
	}
}

// set is Sprig's.
func (a *analysis) set(target, key, value *term) {
	if key.shape != dict { // as when a dict lacks one word, and the context is taken for a key
		a.note(key, Use{Kind: Passed, Function: "set"})
	}
	eachCase(target, always, func(isTarget *Condition, target *term) {
		for _, name := range spellings(key) {
			step, when := stepOf(name.term), and(isTarget, name.when)
			for _, path := range backingOf(target) {
				a.store(path.Step(step), value)
			}
			switch {
			case target.shape == reference:
			case target.shape != dict:
				a.note(value, Use{Kind: Passed, Function: "set"})
			case step.Each:
				a.putLoose(target.table, item{when: when, key: name.term, value: value})
			default:
				a.put(target, step.Key, pick(when, value, a.field(target, step.Key)))
			}
		}
	})
}

func backingOf(t *term) []Path {
	switch t.shape {
	case reference:
		return []Path{t.path}
	case dict:
		return t.table.backing
	}
	return nil
}

// merge is Sprig's merge, or mergeOverwrite.
func (a *analysis) merge(target *term, sources []*term, overwrite bool) *term {
	return mapCases(target, func(target *term) *term {
		backing := backingOf(target)
		if target.shape != dict {
			wrapper := a.newDict()
			a.mergeInto(wrapper, target, false)
			target, wrapper.table.backing = wrapper, backing
		}
		for _, source := range sources {
			for _, path := range backing {
				a.store(path, source)
			}
			a.mergeInto(target, source, overwrite)
		}
		return target
	})
}

func (a *analysis) mergeInto(target, source *term, overwrite bool) {
	own := target.table
	keys, layers := own.keys(), []*term{}
	eachCase(source, always, func(when *Condition, c *term) {
		if c.shape != dict {
			if c.shape != constant || c.constant != nil {
				layers = append(layers, pick(when, c, absent))
			}
			return
		}
		if c.table == own {
			return
		}
		keys = append(keys, c.table.keys()...)
		for _, layer := range c.table.layers {
			layers = append(layers, pick(when, layer, absent))
		}
		for _, it := range itemsIf(when, c.table.loose) {
			a.putLoose(own, it)
		}
	})
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		before, given := a.field(target, key), a.field(source, key)
		switch {
		case given == absent:
		case overwrite:
			a.put(target, key, a.overlay(given, before, presence))
		default:
			a.put(target, key, a.overlay(before, given, truth))
		}
	}
	for _, layer := range layers {
		layer = pick(a.writing(own), layer, absent)
		switch {
		case slices.ContainsFunc(own.layers, func(other *term) bool { return other.hash == layer.hash }):
		case overwrite:
			own.layers = slices.Concat([]*term{layer}, own.layers)
		default:
			own.layers = append(slices.Clip(own.layers), layer)
		}
	}
}

// mostNesting bounds how deep tables are merged, since one may hold itself.
const mostNesting = 12

// overlay is what a merge makes of two values of one key. Of two that are not both maps, the upper stays if it wins.
func (a *analysis) overlay(upper, lower *term, wins func(*term) *Condition) *term {
	switch {
	case upper == absent || upper.hash == lower.hash:
		return lower
	case lower == absent:
		return upper
	case !mayBeMap(upper) || !mayBeMap(lower):
		return bounded(pick(wins(upper), upper, lower), mostVariableSize)
	case a.nesting > mostNesting || !a.spend(upper.size+lower.size):
		return compute("merge", upper, lower)
	}
	a.nesting++
	both := a.newDict()
	for _, side := range []*term{upper, lower} {
		a.mergeInto(both, side, false)
		eachCase(side, never, func(_ *Condition, c *term) { both.table.backing = append(both.table.backing, backingOf(c)...) })
	}
	a.nesting--
	return both
}

func mayBeMap(t *term) bool {
	if t.shape == either {
		return slices.ContainsFunc(t.parts, mayBeMap)
	}
	return t.shape == reference || t.shape == dict || t.shape == computed
}
