package flow

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// mostRecursion is how often a named template is followed into itself.
const mostRecursion = 3

// callKey is equal for calls that do the same.
type callKey struct {
	callee   *definition
	argument uint64
	chart    *part
	// at is set for a text that tpl runs.
	at site
}

func (a *analysis) include(name, argument *term) *term {
	a.note(name, Use{Kind: Passed, Function: "include"})
	var outputs []*term
	for _, way := range spellings(name) {
		names, when := []string{outline(way.term)}, way.when
		if strings.Contains(names[0], hole) {
			names, when = a.namesLike(names[0]), and(when, doubtAbout(way.term))
		}
		for _, name := range names {
			outputs = append(outputs, pick(when, a.under(when, func() *term { return a.callFirst(a.candidates(name), argument) }), nothing))
		}
	}
	return concatenate(outputs...)
}

// namesLike lists the templates that a computed name may be. Files are among them only if the name looks like a path.
func (a *analysis) namesLike(outline string) []string {
	pattern := patternOf(outline)
	return lists.Filter(slices.Sorted(maps.Keys(a.definitions)), func(name string) bool {
		return a.spend(1) && (!a.definitions[name][0].isFile || strings.Contains(outline, "/")) && pattern.MatchString(name)
	})
}

// callFirst calls the first of some templates of one name whose chart is on.
func (a *analysis) callFirst(candidates []*definition, argument *term) *term {
	switch len(candidates) {
	case 0:
		return opaque
	case 1:
		return a.call(candidates[0], argument)
	}
	isOn := candidates[0].source.chart.enabled
	return pick(isOn,
		a.under(isOn, func() *term { return a.call(candidates[0], argument) }),
		a.under(not(isOn), func() *term { return a.callFirst(candidates[1:], argument) }))
}

// call runs a template once for each argument, unless it changes a table that it did not make.
func (a *analysis) call(callee *definition, argument *term) *term {
	caller := a.frame
	key := callKey{callee: callee, argument: a.fingerprint(argument), chart: a.chart}
	if callee.source == nil {
		key.at = caller.at
	}
	done := a.summaries[key]
	if done == nil {
		if outer := caller.recursion(callee); outer != nil {
			return a.cutRecursion(outer, argument)
		}
		began, written := a.clock, a.oldestWritten
		a.oldestWritten = math.MaxInt
		if done = a.execute(callee, argument); a.oldestWritten > began {
			a.summaries[key] = done
		}
		a.oldestWritten = min(a.oldestWritten, written)
	}
	caller.summary.calls = append(caller.summary.calls, edge{done, caller.when})
	return done.output
}

func (a *analysis) execute(callee *definition, argument *term) *summary {
	caller, own := a.frame, new(summary)
	a.frame = &frame{
		caller: caller, callee: callee, argument: argument, summary: own, born: a.clock, steps: mostCallSteps,
		when: always, at: caller.at, variables: []variable{{"$", argument}},
	}
	if callee.isFile || callee.source == nil {
		a.frame.steps = mostFileSteps
	}
	if !callee.isTooHard {
		own.output = a.run(callee.root, argument)
		callee.isTooHard = !a.spend(0)
	}
	a.frame, a.finished = caller, append(a.finished, own)
	switch {
	case callee.isTooHard:
		own.uses, own.output = nil, a.giveUp(argument)
	case !callee.isFile:
		own.output = bounded(own.output, mostSize)
	}
	return own
}

// giveUp stands for a run that may do anything with its argument.
func (a *analysis) giveUp(argument *term) (output *term) {
	a.hasGaps = true
	output = a.lose(argument)
	for _, t := range append(a.ownItems(argument), argument) {
		if t.shape == dict && t != a.chart.context {
			a.putLoose(t.table, item{when: unknown, key: opaque, value: output})
		}
	}
	return output
}

// lose gives a term that stands for anything made of what it has lost.
func (a *analysis) lose(t *term) *term {
	contents := compute(blur, a.contentsOf(t)...)
	a.note(contents, Use{Kind: Lost})
	return contents
}

// recursion gives the innermost run of a template, if it has been followed into itself often enough.
func (f *frame) recursion(callee *definition) (innermost *frame) {
	count := 0
	for ; f != nil; f = f.caller {
		if f.callee == callee {
			if count++; count == 1 {
				innermost = f
			}
		}
	}
	if count < mostRecursion {
		return nil
	}
	return innermost
}

// cutRecursion loses track of what differs from the argument of the run before. That run has seen the rest.
func (a *analysis) cutRecursion(outer *frame, argument *term) *term {
	outer.callee.isCut = true
	seen := append(lists.Map(a.ownItems(outer.argument), a.fingerprint), a.fingerprint(outer.argument))
	if slices.Contains(seen, a.fingerprint(argument)) {
		return opaque
	}
	isNew := func(given *term) bool { return !slices.Contains(seen, a.fingerprint(given)) }
	return a.lose(compute(blur, lists.Filter(a.ownItems(argument), isNew)...))
}

// ownItems takes apart a dict or a list of arguments.
func (a *analysis) ownItems(argument *term) []*term {
	if argument.shape != dict && argument.shape != list {
		return []*term{argument}
	}
	return lists.Map(a.itemsOf(argument), func(it item) *term { return it.value })
}

// tpl runs the actions in its text, and those in the known strings of the values that the text is made of.
func (a *analysis) tpl(source, context *term) *term {
	source = a.snapshot(source)
	from := len(a.frame.summary.uses)
	a.note(source, Use{Kind: Templated, Function: "tpl"})
	var given []string
	for _, use := range a.frame.summary.uses[from:] {
		given = append(given, a.templatesAt(use.path)...)
	}
	given = lists.Unique(given)
	if own, isKnown := spelled(source).asString(); isKnown {
		return compute("tpl", a.runText(own, context, false))
	}
	var outputs []*term
	for _, own := range given {
		outputs = append(outputs, a.under(unknown, func() *term { return a.runText(own, context, false) }))
	}
	for _, way := range spellings(source) {
		outputs = append(outputs, a.under(way.when, func() *term { return a.runOutline(way.term, given, context) }))
	}
	a.note(concatenate(outputs...), Use{Kind: Passed, Function: "tpl"})
	return compute("tpl", source)
}

// runOutline runs the actions that the template itself has put into a text, around each of the strings that may fill it.
func (a *analysis) runOutline(t *term, given []string, context *term) *term {
	var outputs []*term
	whole := outline(t)
	if strings.Contains(whole, "{{") {
		outputs = append(outputs, a.runText(whole, context, strings.Contains(whole, hole)))
		for _, own := range given {
			outputs = append(outputs, a.runText(strings.ReplaceAll(whole, hole, own), context, false))
		}
	}
	for _, own := range a.textsWithin(t) {
		if !strings.Contains(whole, own) {
			outputs = append(outputs, a.under(unknown, func() *term { return a.runText(own, context, false) }))
		}
	}
	return concatenate(outputs...)
}

// textsWithin lists the constants and the files in a term that hold actions.
func (a *analysis) textsWithin(t *term) (texts []string) {
	for _, leaf := range a.contentsOf(t) {
		if holdsAction(leaf) {
			texts = append(texts, outline(leaf))
		} else if leaf.shape == fileSet {
			texts = append(texts, a.textsWithin(listOf(a.itemsOf(leaf)))...)
		}
	}
	return texts
}

// runText gives up a text that does not parse, as Helm does. If holes may be the cause, it loses track of the context.
func (a *analysis) runText(source string, context *term, hasHoles bool) *term {
	if !strings.Contains(source, "{{") {
		return literal(source)
	}
	callee := a.parseText(source)
	if callee != nil {
		return a.call(callee, context)
	}
	if hasHoles {
		a.lose(context)
	}
	return opaque
}

func (a *analysis) method(receiver *term, name string, arguments []*term) *term {
	switch {
	case receiver.name == ".Capabilities.APIVersions" && name == "Has":
		return whether(a.hasAPI(arguments[0]))
	case receiver.shape == fileSet:
		a.note(arguments[0], Use{Kind: Passed, Function: name})
		return mapSpellings(arguments[0], func(file *term) *term { return a.readFiles(receiver, name, outline(file)) })
	}
	return a.computeNow(name, append(arguments, receiver))
}

func (a *analysis) readFiles(from *term, method, name string) *term {
	isKnown := !strings.Contains(name, hole)
	if isKnown && method == "Get" {
		return literal(string(from.files[name]))
	}
	matches, when := patternOf(name).MatchString, unknown
	if method == "Glob" {
		matches = func(string) bool { return true }
		if pattern, err := glob.Compile(strings.ReplaceAll(name, hole, "**"), '/'); err == nil {
			matches = pattern.Match
		}
		if isKnown {
			when = from.cond
		}
	}
	a.spend(len(from.files))
	files := maps.Clone(from.files)
	maps.DeleteFunc(files, func(file string, _ []byte) bool { return !matches(file) })
	found := sealed(term{shape: fileSet, name: from.name + " " + name, files: files, cond: when})
	if method == "Glob" {
		return found
	}
	return compute(method, found)
}
