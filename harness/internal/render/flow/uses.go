package flow

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// summary is what one run of a template does. Its conditions count from the start of the run.
type summary struct {
	output *term
	uses   []*usage
	visits []visit
	guards []guarding
	calls  []edge
	looks  []uint64

	// reach and files tell how the run is reached, and from which of the files that Helm executes. They are set last.
	reach ways
	files big.Int
}

// isFirstLook keeps each test of a part of some document from counting as another use of all values in it.
func (s *summary) isFirstLook(t *term) bool {
	if slices.Contains(s.looks, t.hash) {
		return false
	}
	s.looks = append(s.looks, t.hash)
	return true
}

// usage is a Use of a path. Its At is still a site, its When is still a trail, and its document may yet learn its kind.
type usage struct {
	Use
	trail    *trail
	path     Path
	at       site
	document *document
}

// trail is conditions that must all hold. To join them costs more than the walk that meets them, so it is done once, at the end.
type trail struct {
	before *trail
	test   *Condition
	holds  bool
}

func (u usage) given(test *Condition, holds bool) usage {
	u.trail = &trail{u.trail, test, holds}
	return u
}

func (t *trail) appendTo(all []*Condition) []*Condition {
	switch {
	case t == nil:
		return all
	case t.holds:
		return append(t.before.appendTo(all), t.test)
	}
	return append(t.before.appendTo(all), not(t.test))
}

type visit struct {
	at          site
	when, holds *Condition
}

type guarding struct {
	Guard
	at site
}

type edge struct {
	callee *summary
	when   *Condition
}

// suggestion is a constant that a value is compared with, or falls back to.
type suggestion struct {
	path       Path
	constant   Constant
	isFallback bool
}

// alias says that what is read at one path may have come from another.
type alias struct{ read, from Path }

func (a *analysis) suggest(path Path, c Constant, isFallback bool) {
	a.suggestions = append(a.suggestions, suggestion{path, c, isFallback})
}

func (a *analysis) visit(node *parse.BranchNode, holds *Condition) {
	if f := a.frame; f.callee.source != nil {
		f.summary.visits = append(f.summary.visits, visit{site{f.callee.source, int(node.Pos)}, f.when, holds})
	}
}

// mostMessage is the length at which a guard's message is cut.
const mostMessage = 2000

func (a *analysis) guard(function string, message, wanted *term) {
	f := a.frame
	a.note(message, Use{Kind: Passed, Function: function})
	own := Guard{Function: function, Fails: and(f.when, not(truth(wanted)))}
	if own.Fails == never && function == "required" {
		return
	}
	for _, c := range casesOf(spelled(wanted)) {
		if c.shape == reference {
			own.Paths = append(own.Paths, c.path)
		}
	}
	for _, leaf := range leavesOf(message) {
		if s, _ := leaf.asString(); len(own.Message) < mostMessage {
			own.Message += s
		}
	}
	own.Message = strings.TrimSpace(own.Message)
	f.summary.guards = append(f.summary.guards, guarding{own, f.at})
}

// note records a use of each value in a term, at the current action.
func (a *analysis) note(t *term, use Use) {
	use.When = a.frame.when
	a.spread(t, usage{Use: use, at: a.frame.at})
}

func (a *analysis) spread(t *term, use usage) {
	if !t.hasValues || !a.spend(1) {
		return
	}
	switch t.shape {
	case reference:
		a.record(t.path, use)
	case keyOf:
		use.Kind = Keyed
		a.record(t.path, use)
	case either:
		for i, arm := range t.parts {
			if arm.hasValues {
				a.spread(arm, use.given(t.cond, i == 0))
			}
		}
	case list:
		a.spreadItems(t.items, use)
	case dict:
		t.table.visit(func() { a.spreadTable(t.table, use) })
	case text, printed, computed:
		if use.Kind != Printed && use.Kind != Templated && t.name == "index" && !a.frame.summary.isFirstLook(t) {
			return
		}
		use = use.through(t)
		for _, part := range t.parts {
			a.spread(part, use)
		}
	}
}

func (a *analysis) record(path Path, use usage) {
	a.spend(junctionCost)
	use.path = path
	a.frame.summary.uses = append(a.frame.summary.uses, &use)
}

// spreadItems leaves alone the items of what is only tested or ranged over.
func (a *analysis) spreadItems(items []item, use usage) {
	if !use.Kind.Whole() && use.Kind != Compared {
		return
	}
	use.Field.Path = use.Field.below(Step{Each: true})
	for _, it := range items {
		a.spread(it.value, use.given(it.when, true))
	}
}

func (a *analysis) spreadTable(t *table, use usage) {
	run := a.frame.summary
	from := len(run.uses)
	for _, layer := range t.layers {
		a.spread(layer, use)
	}
	if !use.Kind.Whole() && use.Kind != Compared {
		return
	}
	layers := run.uses[from:]
	for _, key := range t.keys() {
		own, from := use, len(run.uses)
		own.Field.Path = use.Field.below(Step{Key: key})
		a.spread(t.entries[key].value(), own)
		// That a layer may have this key too is no news.
		kept := slices.DeleteFunc(run.uses[from:], func(u *usage) bool {
			return slices.ContainsFunc(layers, func(layer *usage) bool { return layer.Kind.Whole() && u.path == layer.path.Key(key) })
		})
		run.uses = run.uses[:from+len(kept)]
	}
	a.spreadItems(t.loose, use)
	for _, it := range t.loose {
		a.spread(compute(blur, it.key), use.given(it.when, true))
	}
}

func (f Field) below(step Step) Path {
	if f.Partial || f.Path == "" {
		return f.Path
	}
	return f.Path.Step(step)
}

var (
	// keepsValue has the functions after which a field still holds the value itself.
	keepsValue = setOf(`toYaml toYamlPretty toJson toPrettyJson toRawJson fromYaml quote squote toString int int64 float64 tpl
		trim indent nindent lower upper trunc trimSuffix`)
	// onlyLaysOut has those that are not worth naming in a Use.
	onlyLaysOut = setOf("trim indent nindent index")
	digests     = setOf("sha1sum sha256sum sha512sum adler32sum")
	// onlyLooks has those that do not read what is within a value.
	onlyLooks = setOf("kindOf typeOf len")
)

// through is the use of the parts of a text or of a function's result.
func (u usage) through(t *term) usage {
	if t.shape == printed {
		u.at = t.at
	}
	if t.shape != computed {
		u.Field.Partial = u.Field.Partial || len(t.parts) > 1 && u.Field.Path != ""
		return u
	}
	if !onlyLaysOut[t.name] && !digests[u.Function] {
		u.Function = cmp.Or(t.name, u.Function)
	}
	switch {
	case onlyLooks[t.name]:
		u.Kind, u.Field, u.document = Tested, Field{}, nil
		if t.name == "len" {
			u.Kind = Keyed
		}
	case digests[t.name], !u.Kind.Whole() && (!keepsMeaning[t.name] || encoders[t.name]):
		u.Kind, u.Field, u.document = Passed, Field{}, nil
	case !keepsValue[t.name]:
		u.Field.Partial = u.Field.Path != ""
	}
	return u
}

// store follows a term into the values, where any template may read it from then on.
func (a *analysis) store(path Path, t *term) {
	key := mix(hashOf(path), t.hash)
	if !a.spend(1) || !t.mutable && a.stored[key] {
		return
	}
	a.stored[key] = true
	switch t.shape {
	case reference:
		if path != t.path {
			a.aliases = append(a.aliases, alias{path, t.path})
		}
	case either:
		a.store(path, t.parts[0])
		a.store(path, t.parts[1])
	case list:
		for _, it := range t.items {
			a.store(path.Each(), it.value)
		}
	case dict:
		t.table.visit(func() {
			for _, layer := range t.table.layers {
				a.store(path, layer)
			}
			for _, key := range t.table.keys() {
				a.store(path.Key(key), t.table.entries[key].value())
			}
			for _, it := range t.table.loose {
				a.store(path.Each(), it.value)
			}
		})
	default:
		a.note(t, Use{Kind: Passed, Function: "set"})
		for _, own := range a.textsWithin(t) {
			a.templates = append(a.templates, templated{path, own})
		}
	}
}

// origin gives the path that a use of another reads through the alias.
func (l alias) origin(path Path, isWhole bool) (_ Path, reads bool) {
	if rest, isBelow := path.Below(l.read); isBelow {
		return l.from.Join(rest), true
	}
	_, isAbove := l.read.Below(path)
	return l.from, isAbove && isWhole
}

// templatesAt lists the known strings with actions at a path or below it.
func (a *analysis) templatesAt(path Path) (texts []string) {
	paths := []Path{path}
	for _, l := range a.aliases {
		if origin, reads := l.origin(path, true); reads {
			paths = append(paths, origin)
		}
	}
	a.spend(len(a.templates) * len(paths) / 8)
	for _, known := range a.templates {
		if slices.ContainsFunc(paths, func(path Path) bool { _, isBelow := known.path.Below(path); return isBelow }) {
			texts = append(texts, known.text)
		}
	}
	return lists.Unique(texts)
}
