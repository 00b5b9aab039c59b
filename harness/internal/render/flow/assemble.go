package flow

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// node is a step of the paths that have a use.
type node struct {
	children map[Step]*node
	value    *Value
}

// ways are the simplest conditions of which any is enough.
type ways []*Condition

const (
	mostWays = 4
	// doubtCost is the number of tests that weigh as much as one that no value can meet.
	doubtCost = 20
)

func (w ways) with(c *Condition) ways {
	if c == never || slices.ContainsFunc(w, func(known *Condition) bool { return c.implies(known) }) {
		return w
	}
	w = slices.DeleteFunc(w, func(known *Condition) bool { return known.implies(c) })
	cost := func(c *Condition) int { return c.size + doubtCost*c.doubts }
	at := len(w)
	for at > 0 && cost(w[at-1]) > cost(c) {
		at--
	}
	w = slices.Insert(w, at, c)
	return w[:min(len(w), mostWays)]
}

// implies sees only that one condition has all the terms of another.
func (c *Condition) implies(other *Condition) bool {
	switch {
	case other == always || c.same(other):
		return true
	case c.Op != And:
		return false
	case other.Op != And:
		return slices.ContainsFunc(c.Operands, other.same)
	}
	return !slices.ContainsFunc(other.Operands, func(part *Condition) bool { return !slices.ContainsFunc(c.Operands, part.same) })
}

// gathered is what all runs together do with one path.
type gathered struct {
	uses  []Use
	whens []ways
	tries []int
	files big.Int
}

type useKey struct {
	path Path
	use  Use
}

// reached is what all runs together do at one branch.
type reached struct {
	conditions, reach [2]ways
	deciders          []Path
	files             big.Int
}

// assembly joins the runs.
type assembly struct {
	*analysis
	values   map[Path]*gathered
	places   map[useKey]int
	branches map[site]*reached
	guards   map[string]*Guard
	fails    map[*Guard]ways
}

func (a *analysis) assemble() {
	s := assembly{a, map[Path]*gathered{}, map[useKey]int{}, map[site]*reached{}, map[string]*Guard{}, map[*Guard]ways{}}
	for _, run := range slices.Backward(a.finished) {
		s.addRun(run)
	}
	s.followAliases()
	s.listValues()
	for _, file := range slices.SortedFunc(slices.Values(a.sources), func(x, y *source) int { return strings.Compare(x.name, y.name) }) {
		from := len(a.flow.Branches)
		for _, own := range file.definitions {
			s.listBranches(own, own.root, nil, false)
		}
		slices.SortFunc(a.flow.Branches[from:], func(x, y *Branch) int { return x.Offset - y.Offset })
	}
	for _, guard := range a.flow.Guards {
		guard.Fails = or(s.fails[guard]...)
	}
	slices.SortStableFunc(a.flow.Guards, func(x, y *Guard) int { return x.compare(y.Position) })
	a.flow.APIs, a.flow.KubeVersions = slices.Sorted(maps.Keys(a.apis)), slices.Sorted(maps.Keys(a.kubeVersions))
}

func (p Position) compare(other Position) int {
	return cmp.Or(strings.Compare(p.File, other.File), p.Offset-other.Offset)
}

func (s assembly) addRun(run *summary) {
	reach := or(run.reach...)
	for _, call := range run.calls {
		call.callee.reach = call.callee.reach.with(and(reach, call.when))
		call.callee.files.Or(&call.callee.files, &run.files)
	}
	var tests []*Condition
	for _, own := range run.uses {
		use := own.Use
		use.At = own.at.position()
		if own.document != nil {
			use.Field.APIVersion, use.Field.Kind = own.document.apiVersion, own.document.kind
		}
		s.addUse(own.path, use, &run.files, func() *Condition {
			tests = own.trail.appendTo(append(tests[:0], reach, own.When))
			return and(tests...)
		})
	}
	for _, v := range run.visits {
		s.addVisit(v, and(reach, v.when), &run.files)
	}
	for _, own := range run.guards {
		own.Position = own.at.position()
		key := fmt.Sprint(own.Position, own.Function, own.Paths)
		if s.guards[key] == nil {
			s.guards[key], s.flow.Guards = &own.Guard, append(s.flow.Guards, &own.Guard)
		}
		s.fails[s.guards[key]] = s.fails[s.guards[key]].with(and(reach, own.Fails))
	}
}

// mostTries is how many ways to one use are weighed.
const mostTries = 12

// addUse reports whether the use is new. It asks for its condition only if that may be of use.
func (s assembly) addUse(path Path, use Use, files *big.Int, when func() *Condition) bool {
	value := s.values[path]
	if value == nil {
		value = new(gathered)
		s.values[path] = value
	}
	use.When = nil
	at, isKnown := s.places[useKey{path, use}]
	if !isKnown {
		at, s.places[useKey{path, use}] = len(value.uses), len(value.uses)
		value.uses, value.whens = append(value.uses, use), append(value.whens, nil)
		value.tries = append(value.tries, 0)
	}
	if value.tries[at]++; value.tries[at] <= mostTries && !slices.Contains(value.whens[at], always) {
		value.whens[at] = value.whens[at].with(when())
	}
	value.files.Or(&value.files, files)
	return !isKnown
}

func (s assembly) addVisit(v visit, reach *Condition, files *big.Int) {
	branch := s.branches[v.at]
	if branch == nil {
		branch = new(reached)
		s.branches[v.at] = branch
	}
	for arm, holds := range [2]*Condition{v.holds, not(v.holds)} {
		branch.conditions[arm], branch.reach[arm] = branch.conditions[arm].with(holds), branch.reach[arm].with(and(reach, holds))
	}
	for _, test := range v.holds.Atoms() {
		if test.Path != "" && test.Op != Enabled {
			branch.deciders = append(branch.deciders, test.Path)
		}
	}
	branch.files.Or(&branch.files, files)
}

// mostAliasRounds is how long a chain of aliases is followed.
const mostAliasRounds = 3

// followAliases gives the uses of a path to those that were stored or imported there.
func (s assembly) followAliases() {
	for _, sub := range s.flow.Subcharts {
		s.aliases = append(s.aliases, alias{sub.Path.Key("global"), "global"})
	}
	for round := 0; round <= mostAliasRounds; round++ {
		paths, grew := slices.Sorted(maps.Keys(s.values)), false
		for _, l := range s.aliases {
			if round > 0 && s.isReadWhole(l.from) {
				continue
			}
			isNew := s.followAlias(l, paths)
			if grew = grew || isNew; isNew && round == mostAliasRounds || !s.spend(len(paths)/8) {
				s.addUse(l.from, Use{Kind: Lost}, new(big.Int), func() *Condition { return always })
			}
		}
		if !grew {
			return
		}
	}
}

func (s assembly) isReadWhole(path Path) bool {
	if value := s.values[path]; value != nil && slices.ContainsFunc(value.uses, func(use Use) bool { return use.Kind.Whole() }) {
		return true
	}
	return path != "" && s.isReadWhole(path.Parent())
}

func (s assembly) followAlias(l alias, paths []Path) (grew bool) {
	if s.budget <= 0 {
		return false
	}
	for _, path := range paths {
		// An alias into the map that holds its source would lead to ever longer paths.
		if _, reads := l.origin(path, true); !reads || l.from.Within(l.read) && path.Within(l.from) {
			continue
		}
		value := s.values[path]
		for i, use := range value.uses {
			if origin, reads := l.origin(path, use.Kind.Whole()); reads && use.Kind != Switch && s.spend(1) {
				if _, isBelow := path.Below(l.read); !isBelow {
					use.Field = Field{}
				}
				grew = s.addUse(origin, use, &value.files, func() *Condition { return or(value.whens[i]...) }) || grew
			}
		}
	}
	return grew
}

func (s assembly) listValues() {
	for _, path := range slices.Sorted(maps.Keys(s.values)) {
		own := s.values[path]
		for i := range own.uses {
			own.uses[i].When = or(own.whens[i]...)
		}
		slices.SortStableFunc(own.uses, func(x, y Use) int { return x.At.compare(y.At) })
		value := &Value{Path: path, Uses: own.uses, Templates: s.fileNames(&own.files)}
		s.flow.Values = append(s.flow.Values, value)
		s.flow.root.add(value)
	}
	for _, given := range lists.Unique(s.suggestions) {
		switch value := s.flow.Value(given.path); {
		case value == nil:
		case given.isFallback:
			value.Fallbacks = append(value.Fallbacks, given.constant)
		default:
			value.Constants = append(value.Constants, given.constant)
		}
	}
}

func (n *node) add(value *Value) {
	for _, step := range value.Path.Steps() {
		if n.children == nil {
			n.children = map[Step]*node{}
		}
		if n.children[step] == nil {
			n.children[step] = new(node)
		}
		n = n.children[step]
	}
	n.value = value
}

func (s assembly) fileNames(files *big.Int) (names []string) {
	for i := int(files.TrailingZeroBits()); i < files.BitLen(); i++ {
		if files.Bit(i) == 1 {
			names = append(names, s.sources[i].name)
		}
	}
	slices.Sort(names)
	return names
}

func (s assembly) listBranches(within *definition, nodes *parse.ListNode, parent *Branch, inElse bool) {
	if nodes == nil {
		return
	}
	for _, n := range nodes.Nodes {
		keyword, node := branchOf(n)
		if node == nil {
			continue
		}
		at := site{within.source, int(node.Pos)}
		branch := &Branch{
			Position: at.position(), Keyword: keyword, Chart: within.source.chart.Path, HasElse: node.ElseList != nil, Parent: parent, InElse: inElse,
		}
		s.describe(branch, s.branches[at], within.isCut || s.hasGaps)
		s.flow.Branches = append(s.flow.Branches, branch)
		s.listBranches(within, node.List, branch, false)
		s.listBranches(within, node.ElseList, branch, true)
	}
}

func branchOf(node parse.Node) (keyword string, _ *parse.BranchNode) {
	switch node := node.(type) {
	case *parse.IfNode:
		return "if", &node.BranchNode
	case *parse.WithNode:
		return "with", &node.BranchNode
	case *parse.RangeNode:
		return "range", &node.BranchNode
	}
	return "", nil
}

// describe takes nil for a branch that no run has come to. If some runs were not followed, no arm is out of reach.
func (s assembly) describe(branch *Branch, runs *reached, isCut bool) {
	runs = cmp.Or(runs, new(reached))
	for i, arm := range []*Arm{&branch.Body, &branch.Else} {
		arm.Condition, arm.Reach = or(runs.conditions[i]...), or(runs.reach[i]...)
		if isCut && arm.Reach == never {
			arm.Condition, arm.Reach = unknown, unknown
		}
	}
	branch.Templates = s.fileNames(&runs.files)
	for _, path := range lists.Unique(runs.deciders) {
		if value := s.flow.Value(path); value != nil {
			value.Decides = append(value.Decides, branch)
		}
	}
}
