package flow

import (
	"maps"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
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
func (a *analysis) fingerprint(t *term) uint64 {
	if !t.mutable {
		return t.hash
	}
	return a.fingerprintWith(t, map[*table]uint64{})
}

func (a *analysis) fingerprintWith(t *term, known map[*table]uint64) (sum uint64) {
	if !t.mutable || !a.spend(1) {
		return t.hash
	}
	parts, items := t.parts, t.items
	if t.shape == dict {
		if before, isKnown := known[t.table]; isKnown {
			return before
		}
		known[t.table] = 0
		defer func() { known[t.table] = sum }()
		parts, items = t.table.layers, t.table.loose
		for _, key := range t.table.keys() {
			sum = mix(sum+hashOf(key), a.fingerprintWith(t.table.entries[key].value(), known))
		}
	} else if t.cond != nil {
		sum = t.cond.hash
	}
	for _, part := range parts {
		sum = mix(sum, a.fingerprintWith(part, known))
	}
	for _, it := range items {
		sum = mix(mix(sum, it.when.hash), a.fingerprintWith(it.value, known))
	}
	return mix(sum, uint64(t.shape))
}

// snapshot copies the tables within a term.
func (a *analysis) snapshot(t *term) *term {
	if !t.mutable {
		return t
	}
	return a.copyWith(t, map[*term]*term{})
}

func (a *analysis) copyWith(t *term, copies map[*term]*term) *term {
	if copied := copies[t]; copied != nil {
		return copied
	}
	if !t.mutable || t.shape != dict && t.shape != either && t.shape != list || !a.spend(junctionCost) {
		return t
	}
	copyItems := func(items []item) []item {
		items = slices.Clone(items)
		for i := range items {
			items[i].value = a.copyWith(items[i].value, copies)
		}
		return items
	}
	switch t.shape {
	case either:
		copies[t] = pick(t.cond, a.copyWith(t.parts[0], copies), a.copyWith(t.parts[1], copies))
	case list:
		copies[t] = listOf(copyItems(t.items))
	default:
		copies[t] = a.newDict()
		own := copies[t].table
		own.layers, own.loose = slices.Clone(t.table.layers), copyItems(t.table.loose)
		for _, key := range t.table.keys() {
			own.entries[key] = entry{settled: a.copyWith(t.table.entries[key].value(), copies)}
		}
	}
	return copies[t]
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

const (
	// mostLoose is how many entries with unknown keys a table keeps apart. Any of them may be the answer for any key.
	mostLoose = 6
	// mostKeySize is the size of the largest such key that is kept.
	mostKeySize = 8
)

func (a *analysis) putLoose(t *table, it item) {
	it.when, it.many = and(a.writing(t), it.when), true
	if it.key.size > mostKeySize {
		it.key = opaque // set has noted the values in it
	}
	isSame := func(other item) bool { return other.key.hash == it.key.hash && other.value.hash == it.value.hash }
	if !slices.ContainsFunc(t.loose, isSame) {
		t.loose = append(t.loose, it)
	}
	if len(t.loose) > mostLoose {
		_, values := keysAndValues(t.loose)
		t.loose = []item{{isAny(t.loose), opaque, a.flattened(values, mostDecodedWeight), true}}
	}
}

// set is Sprig's.
func (a *analysis) set(target, key, value *term) {
	if key.shape != dict { // as when a dict lacks one word, and the context is taken for a key
		a.note(key, Use{Kind: Passed, Function: "set"})
	}
	var stored []Path
	names, isHidden := spellings(key), false
	eachCase(target, always, func(isTarget *Condition, target *term) {
		for _, name := range names {
			step, when := stepOf(name.term), and(isTarget, name.when)
			for _, path := range backingOf(target) {
				stored = append(stored, path.Step(step))
			}
			switch {
			case target.shape == reference || !a.spend(junctionCost):
			case target.shape != dict:
				isHidden = true
			case step.Each:
				a.putLoose(target.table, item{when: when, key: name.term, value: value})
			case when == always:
				a.put(target, step.Key, value)
			default:
				a.put(target, step.Key, pick(when, value, a.field(target, step.Key)))
			}
		}
	})
	if isHidden {
		a.note(compute(blur, a.contentsOf(value)...), Use{Kind: Passed, Function: "set"})
	}
	a.storeAll(stored, value)
}

func (a *analysis) storeAll(paths []Path, value *term) {
	if len(paths) > 0 {
		value = a.flattened(value, mostDecodedWeight)
	}
	for _, path := range lists.Unique(paths) {
		a.store(path, value)
	}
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
	if len(casesOf(target)) > mostLoose {
		target = a.flattened(target, mostMergedWeight)
	}
	sources = lists.Map(sources, func(source *term) *term { return a.flattened(source, mostEncodedWeight) })
	return mapCases(target, func(target *term) *term {
		backing := backingOf(target)
		if target.shape != dict {
			wrapper := a.newDict()
			a.mergeInto(wrapper, target, false)
			target, wrapper.table.backing = wrapper, backing
		}
		for _, source := range sources {
			a.storeAll(backing, source)
			a.mergeInto(target, source, overwrite)
		}
		return target
	})
}

func (a *analysis) mergeInto(target, source *term, overwrite bool) {
	if !a.spend(source.size) {
		return
	}
	own := target.table
	keys, layers := own.keys(), []spelling{}
	addLayer := func(when *Condition, c *term) {
		if c.shape != constant || c.constant != nil {
			layers = append(layers, spelling{when, c})
		}
	}
	eachCase(source, always, func(when *Condition, c *term) {
		a.spend(junctionCost)
		if c.shape != dict {
			addLayer(when, c)
			return
		}
		if c.table == own {
			return
		}
		keys = append(keys, c.table.keys()...)
		for _, layer := range c.table.layers {
			eachCase(layer, when, addLayer)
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
	if overwrite {
		slices.Reverse(layers)
	}
	for _, layer := range layers {
		a.spend(junctionCost)
		own.addLayer(and(a.writing(own), layer.when), layer.term, overwrite)
	}
}

// addLayer has each term once, however many ways lead to it.
func (t *table) addLayer(when *Condition, layer *term, onTop bool) {
	t.layers = slices.Clone(t.layers)
	for i, known := range t.layers {
		if known.hash == layer.hash {
			return
		} else if known.shape == either && known.parts[0].hash == layer.hash && known.parts[1] == absent {
			t.layers[i] = pick(or(ways{known.cond}.with(when)...), layer, absent)
			return
		}
	}
	at := len(t.layers)
	if onTop {
		at = 0
	}
	t.layers = slices.Insert(t.layers, at, pick(when, layer, absent))
}

// The weights up to which a table is followed key by key through toYaml, into a deep merge, and through fromYaml.
const (
	mostEncodedWeight = 1000
	mostMergedWeight  = 250
	mostDecodedWeight = 150
)

// flattened keeps the layers of a heavy document, and of all else only which values are in it.
// A chart that passes its configuration through many optional steps would double it at each.
func (a *analysis) flattened(t *term, limit int) *term {
	if weigh(t, limit) <= limit {
		return t
	}
	flat := a.newDict()
	var covered []Path
	for _, c := range casesOf(t) {
		layers := []*term{c}
		if c.shape == dict {
			layers = casesOf(anyOf(c.table.layers))
		}
		for _, layer := range layers {
			if layer.shape == reference {
				flat.table.addLayer(always, layer, false)
				covered = append(covered, layer.path)
			}
		}
	}
	rest := lists.Filter(a.contentsOf(t), func(leaf *term) bool {
		return leaf.shape != reference || !slices.ContainsFunc(covered, leaf.path.Within)
	})
	flat.table.addLayer(always, compute(blur, rest...), false)
	return flat
}

// weigh is size with the insides of tables. It stops counting beyond the limit.
func weigh(t *term, limit int) int {
	if !t.mutable {
		return t.size
	}
	weight := 1
	for _, inner := range t.inner() {
		if weight > limit {
			break
		}
		weight += weigh(inner, limit-weight)
	}
	return weight
}

// inner lists the terms that one is made of.
func (t *term) inner() []*term {
	all := slices.Clip(t.parts)
	for _, it := range t.items {
		all = append(all, it.value)
	}
	if t.shape == dict {
		all = append(all, t.table.layers...)
		for _, key := range t.table.keys() {
			all = append(all, t.table.entries[key].value())
		}
		for _, it := range t.table.loose {
			all = append(all, it.key, it.value)
		}
	}
	return all
}

// contentsOf lists the values, keys and files in a term, and the constants that hold actions.
func (a *analysis) contentsOf(t *term) []*term {
	leaves := distinct(t, func(t *term) bool { return a.spend(1) && (t.shape == dict || len(t.parts)+len(t.items) > 0) })
	return lists.Filter(leaves, func(leaf *term) bool { return leaf.hasValues || leaf.shape == fileSet || holdsAction(leaf) })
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
	case upper.mutable && a.fingerprint(upper) == a.fingerprint(lower):
		return upper
	}
	upper, lower = a.flattened(upper, mostMergedWeight), a.flattened(lower, mostMergedWeight)
	a.nesting++
	both := a.newDict()
	for _, side := range []*term{upper, lower} {
		a.mergeInto(both, side, false)
		for _, c := range casesOf(side) {
			both.table.backing = lists.Unique(both.table.backing, backingOf(c))
		}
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
