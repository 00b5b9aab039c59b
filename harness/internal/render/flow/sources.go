package flow

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// source is a template file of one part.
type source struct {
	name, text string
	chart      *part
	// definitions has the file's own text, and its named templates. It is empty if the file does not parse.
	definitions []*definition
	// lineEnds is made on first use.
	lineEnds []int
}

// site is a byte of a file.
type site struct {
	source *source
	offset int
}

// definition is something to run: a file, a named template, or, without a source, a text that tpl is given.
type definition struct {
	source *source
	root   *parse.ListNode
	isFile bool
	// isCut marks one that may run in ways that were not followed.
	isCut bool
	// isTooHard marks one that has used up its steps, and is not run again.
	isTooHard bool
}

func (s site) position() Position {
	file := s.source
	if file == nil {
		return Position{}
	}
	if file.lineEnds == nil {
		end := 0
		for line := range strings.Lines(file.text) {
			end += len(line)
			file.lineEnds = append(file.lineEnds, end)
		}
	}
	before, _ := slices.BinarySearch(file.lineEnds, s.offset+1)
	return Position{File: file.name, Offset: s.offset, Line: before + 1}
}

// mainTree is the name under which a text's own tree is parsed. No template can define it.
const mainTree = "\x00"

// parseTrees gives nil for a text that does not parse.
func (a *analysis) parseTrees(text string) map[string]*parse.Tree {
	trees, isParsed := a.trees[text]
	if !isParsed {
		tree := parse.New(mainTree)
		tree.Mode, trees = parse.SkipFuncCheck, map[string]*parse.Tree{}
		if _, err := tree.Parse(text, "", "", trees); err != nil {
			trees = nil
		}
		a.trees[text] = trees
	}
	return trees
}

// parseSources puts the files in the order in which Helm parses and executes them. Of two templates of one name, the later wins.
func (a *analysis) parseSources() {
	slices.SortFunc(a.sources, func(x, y *source) int {
		return cmp.Or(strings.Count(y.name, "/")-strings.Count(x.name, "/"), strings.Compare(y.name, x.name))
	})
	for _, file := range a.sources {
		trees := a.parseTrees(file.text)
		if trees == nil {
			a.record("", usage{Use: Use{Kind: Lost, When: file.chart.enabled}, at: site{source: file}})
		}
		for _, name := range slices.Sorted(maps.Keys(trees)) {
			own := &definition{source: file, root: trees[name].Root, isFile: name == mainTree}
			file.definitions = append(file.definitions, own)
			if own.isFile {
				name = file.name
			}
			if len(a.definitions[name]) == 0 || !parse.IsEmptyTree(own.root) {
				a.definitions[name] = slices.Insert(a.definitions[name], 0, own)
			}
		}
	}
}

// parseText gives nil for a text that does not parse.
func (a *analysis) parseText(text string) *definition {
	own, isParsed := a.texts[text]
	if isParsed || !a.spend(len(text)/16) {
		return own
	}
	for name, tree := range a.parseTrees(text) {
		if name == mainTree {
			own = &definition{root: tree.Root}
		} else if len(a.definitions[name]) == 0 {
			a.definitions[name] = []*definition{{root: tree.Root}}
		}
	}
	a.texts[text] = own
	return own
}

// candidates lists the templates that a name may stand for, the strongest first: one in a subchart that is off does not count.
// Of those with the same text, it has only the first.
func (a *analysis) candidates(name string) []*definition {
	all := a.definitions[name]
	if len(all) < 2 {
		return all
	}
	key := candidatesKey{name, a.chart}
	found, isKnown := a.resolved[key]
	if isKnown {
		return found
	}
	for _, own := range all {
		isSame := func(other *definition) bool {
			return other.root == own.root || other.root.String() == own.root.String()
		}
		if slices.ContainsFunc(found, isSame) {
			own.isCut = true
		} else {
			found = append(found, own)
		}
		if own.source.chart.isOnWith(a.chart) {
			break
		}
	}
	a.resolved[key] = found
	return found
}

type candidatesKey struct {
	name  string
	chart *part
}
