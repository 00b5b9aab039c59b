package flow

import (
	"math"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

const (
	// mostVariableSize bounds a variable that branches assign to, which may double at each of them.
	mostVariableSize = 1500
	// mostRounds is how many items of a list a range is run for, one by one.
	mostRounds = 64
	// mostDepth bounds the nesting of actions, pipelines and calls together.
	mostDepth = 400
)

// frame is one run of a file, of a named template, or of a text that tpl is given.
type frame struct {
	caller   *frame
	callee   *definition
	argument *term
	summary  *summary
	born     int
	// steps is what is left of its share of the work.
	steps int
	// when is what it takes to get here from the start of the frame.
	when      *Condition
	at        site
	variables []variable
	loop      *loop
}

type variable struct {
	name  string
	value *term
}

// loop is a round of a range.
type loop struct {
	// repeats marks one that stands for any number of rounds, or is within such a one.
	repeats bool
	// left is when break or continue has ended it, and exits has the variables as they were there.
	left   *Condition
	exits  [][]variable
	broken bool
}

// reach is what it takes to get to the start of the frame.
func (f *frame) reach() *Condition {
	if f.caller == nil {
		return always
	}
	return and(f.caller.reach(), f.caller.when)
}

// moveTo does nothing in a text that tpl runs, which stands at the call.
func (f *frame) moveTo(offset parse.Pos) {
	if f.callee.source != nil {
		f.at = site{f.callee.source, int(offset)}
	}
}

// under does something that is only done if a condition holds.
func (a *analysis) under(c *Condition, work func() *term) *term {
	switch c {
	case never:
		return nothing
	case always:
		return work()
	}
	f, own := a.frame, new(scope)
	when, outer := f.when, a.scope
	f.when, a.scope = and(when, c), own
	result := work()
	f.when, a.scope, own.ended = when, outer, true
	return result
}

// enter guards the stack. If it allows a step down, leave must follow.
func (a *analysis) enter() bool {
	if a.depth >= mostDepth {
		a.frame.steps = 0
	}
	if !a.spend(1) {
		return false
	}
	a.depth++
	return true
}

func (a *analysis) leave() { a.depth-- }

// run gives the output of some nodes.
func (a *analysis) run(nodes *parse.ListNode, dot *term) *term {
	if nodes == nil || !a.enter() {
		return nothing
	}
	defer a.leave()
	f := a.frame
	parts := make([]*term, 0, len(nodes.Nodes))
	for i, node := range nodes.Nodes {
		exits := f.exits()
		parts = append(parts, a.step(node, dot))
		if f.exits() > exits {
			stays, rest := not(f.loop.left), &parse.ListNode{Nodes: nodes.Nodes[i+1:]}
			if node.Type() != parse.NodeBreak && node.Type() != parse.NodeContinue {
				stays = uncertain(stays)
				parts = append(parts, pick(stays, a.under(stays, func() *term { return a.run(rest, dot) }), nothing))
			}
			break
		}
	}
	return concatenate(parts...)
}

func (f *frame) exits() int {
	if f.loop == nil {
		return 0
	}
	return len(f.loop.exits)
}

func (a *analysis) step(node parse.Node, dot *term) *term {
	f := a.frame
	f.moveTo(node.Position())
	switch node := node.(type) {
	case *parse.TextNode:
		return &term{constant: string(node.Text), hash: hashOf(node), size: 1}
	case *parse.ActionNode:
		if value := a.pipeline(node.Pipe, dot); len(node.Pipe.Decl) == 0 {
			return sealed(term{shape: printed, at: f.at, parts: []*term{a.frozen(value)}})
		}
	case *parse.TemplateNode:
		return a.include(literal(node.Name), a.pipeline(node.Pipe, dot))
	case *parse.IfNode:
		return a.branch(&node.BranchNode, dot)
	case *parse.WithNode:
		return a.branch(&node.BranchNode, dot)
	case *parse.RangeNode:
		return a.iterate(&node.BranchNode, dot)
	case *parse.BreakNode, *parse.ContinueNode:
		if f.loop != nil {
			f.loop.left, f.loop.exits = or(f.loop.left, f.when), append(f.loop.exits, slices.Clone(f.variables))
			f.loop.broken = f.loop.broken || node.Type() == parse.NodeBreak
		}
	}
	return nothing
}

func (a *analysis) branch(node *parse.BranchNode, dot *term) *term {
	f := a.frame
	outer := len(f.variables)
	value := a.pipeline(node.Pipe, dot)
	holds, inner := a.test(value), dot
	if node.NodeType == parse.NodeWith {
		inner = notEmpty(value)
	}
	a.visit(node, holds)
	output := a.fork(holds, func() *term { return a.run(node.List, inner) }, func() *term { return a.run(node.ElseList, dot) })
	f.variables = f.variables[:outer]
	return output
}

// notEmpty leaves out the cases that are certain to be empty.
func notEmpty(t *term) *term {
	if t.shape != either {
		return t
	}
	yes, no := notEmpty(t.parts[0]), notEmpty(t.parts[1])
	switch {
	case no.shape != either && truth(no) == never:
		return yes
	case yes.shape != either && truth(yes) == never:
		return no
	}
	return pick(t.cond, yes, no)
}

// fork runs both arms, and joins what they have made of the variables.
func (a *analysis) fork(c *Condition, body, otherwise func() *term) *term {
	f := a.frame
	before := slices.Clone(f.variables)
	yes := a.under(c, body)
	after := f.variables[:len(before)]
	f.variables = before
	no := a.under(not(c), otherwise)
	f.variables = f.variables[:len(before)]
	f.join(c, after)
	return pick(c, yes, no)
}

// join takes other values for the variables if a condition holds.
func (f *frame) join(c *Condition, others []variable) {
	for i, own := range f.variables {
		if others[i].value != own.value {
			f.variables[i].value = bounded(pick(c, others[i].value, own.value), mostVariableSize)
		}
	}
}

func (a *analysis) iterate(node *parse.BranchNode, dot *term) *term {
	over := a.commands(node.Pipe, dot)
	a.note(over, Use{Kind: Ranged})
	hasItems := isAny(a.itemsOf(over))
	a.visit(node, hasItems)
	output := a.iterateOver(node, over)
	if node.ElseList == nil {
		return output
	}
	return concatenate(output, a.fork(hasItems, idle, func() *term { return a.run(node.ElseList, dot) }))
}

func idle() *term { return nothing }

// iterateOver keeps apart a few lists of which it may be any, since their rounds do not follow each other.
func (a *analysis) iterateOver(node *parse.BranchNode, over *term) *term {
	if over.shape == either && countCases(over) <= mostSpellings && slices.ContainsFunc(casesOf(over), (*term).isExactList) {
		return a.fork(over.cond, func() *term { return a.iterateOver(node, over.parts[0]) }, func() *term { return a.iterateOver(node, over.parts[1]) })
	}
	items := a.itemsOf(over)
	if len(items) > mostRounds {
		keys, values := keysAndValues(items)
		items = []item{{isAny(items), keys, values, true}}
	}
	var parts []*term
	goesOn := always
	for _, it := range items {
		parts = append(parts, a.fork(and(goesOn, it.when), func() *term {
			output, broken := a.rounds(node, it)
			if broken {
				goesOn = unknown
			}
			return output
		}, idle))
	}
	return concatenate(parts...)
}

// rounds runs a range's body for an item. For one that stands for many, it runs it again with what the first round has changed.
func (a *analysis) rounds(node *parse.BranchNode, it item) (output *term, broken bool) {
	if !it.many {
		return a.round(node, it)
	}
	f := a.frame
	before, began, written := slices.Clone(f.variables), a.clock, a.oldestWritten
	a.oldestWritten = math.MaxInt
	output, broken = a.round(node, it)
	changesTables := a.oldestWritten <= began
	a.oldestWritten = min(a.oldestWritten, written)
	if !changesTables && slices.Equal(before, f.variables) {
		return output, broken
	}
	first := slices.Clone(f.variables)
	second, _ := a.round(node, it)
	isSettled := true
	for i, now := range f.variables {
		fresh := a.newCases(now.value, first[i].value)
		if len(fresh) == 0 {
			f.variables[i] = first[i]
			continue
		}
		for _, c := range fresh {
			if c.shape == reference {
				a.lose(c)
			}
		}
		isSettled, f.variables[i].value = false, pick(unknown, now.value, opaque)
	}
	if !isSettled {
		widened := slices.Clone(f.variables)
		second, _ = a.round(node, it)
		f.variables = widened
	}
	if second.hash != output.hash {
		output = concatenate(output, pick(unknown, second, nothing))
	}
	return output, broken
}

// newCases lists what a variable may be now, and could not be before.
func (a *analysis) newCases(now, before *term) []*term {
	if now == before {
		return nil
	}
	identity := func(c *term) (sum uint64) {
		if c.shape != list {
			return a.fingerprint(c)
		}
		for _, hash := range lists.Unique(lists.Map(c.items, func(it item) uint64 { return a.fingerprint(it.value) })) {
			sum += hash
		}
		return sum
	}
	known := lists.Map(casesOf(before), identity)
	return lists.Filter(casesOf(now), func(c *term) bool { return !slices.Contains(known, identity(c)) })
}

func (a *analysis) round(node *parse.BranchNode, it item) (output *term, broken bool) {
	f := a.frame
	outer, count := f.loop, len(f.variables)
	own := &loop{left: never, repeats: it.many || outer != nil && outer.repeats}
	if names := node.Pipe.Decl; len(names) > 0 {
		f.bind(names[len(names)-1].Ident[0], it.value, node.Pipe.IsAssign)
		if len(names) > 1 {
			f.bind(names[0].Ident[0], it.key, node.Pipe.IsAssign)
		}
	}
	f.loop = own
	output = a.run(node.List, it.value)
	f.loop, f.variables = outer, f.variables[:count]
	for _, exit := range own.exits {
		f.join(uncertain(own.left), exit)
	}
	return output, own.broken
}

func (f *frame) bind(name string, value *term, isAssignment bool) {
	if at := f.find(name); isAssignment && at >= 0 {
		f.variables[at].value = value
	} else {
		f.variables = append(f.variables, variable{name, value})
	}
}

func (f *frame) find(name string) int {
	for i, v := range slices.Backward(f.variables) {
		if v.name == name {
			return i
		}
	}
	return -1
}

func (a *analysis) pipeline(pipe *parse.PipeNode, dot *term) *term {
	if pipe == nil {
		return null
	}
	value := a.commands(pipe, dot)
	for _, name := range pipe.Decl {
		a.frame.bind(name.Ident[0], value, pipe.IsAssign)
	}
	return value
}

func (a *analysis) commands(pipe *parse.PipeNode, dot *term) (value *term) {
	if !a.enter() {
		return opaque
	}
	defer a.leave()
	for _, command := range pipe.Cmds {
		value = bounded(a.command(command.Args, dot, value), mostSize)
	}
	return value
}

// command takes nil if nothing is piped in.
func (a *analysis) command(words []parse.Node, dot, piped *term) *term {
	function, isFunction := words[0].(*parse.IdentifierNode)
	if isFunction && (function.Ident == "and" || function.Ident == "or") {
		return a.shortCircuit(function.Ident == "and", words[1:], dot, piped)
	}
	arguments := make([]*term, 0, len(words))
	for _, word := range words[1:] {
		arguments = append(arguments, a.operand(word, dot, nil))
	}
	if piped != nil {
		arguments = append(arguments, piped)
	}
	return a.operand(words[0], dot, arguments)
}

func (a *analysis) shortCircuit(isAnd bool, words []parse.Node, dot, piped *term) *term {
	if len(words) == 0 {
		if piped == nil {
			return opaque
		}
		return piped
	}
	first := a.operand(words[0], dot, nil)
	if len(words) == 1 && piped == nil {
		return first
	}
	goesOn := a.test(first)
	if !isAnd {
		goesOn = not(goesOn)
	}
	rest := a.under(goesOn, func() *term { return a.shortCircuit(isAnd, words[1:], dot, piped) })
	if isAnd {
		return pick(goesOn, rest, first)
	}
	return pick(not(goesOn), first, rest)
}

func (a *analysis) operand(node parse.Node, dot *term, arguments []*term) *term {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		return a.apply(node.Ident, arguments)
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return a.chain(dot, node.Ident, arguments)
	case *parse.ChainNode:
		return a.chain(a.operand(node.Node, dot, nil), node.Field, arguments)
	case *parse.VariableNode:
		if at := a.frame.find(node.Ident[0]); at >= 0 {
			return a.chain(a.frame.variables[at].value, node.Ident[1:], arguments)
		}
	case *parse.PipeNode:
		return a.pipeline(node, dot)
	case *parse.StringNode:
		if !strings.Contains(node.Text, hole) {
			return literal(node.Text)
		}
		return withHoles(node.Text)
	case *parse.BoolNode:
		return literal(node.True)
	case *parse.NumberNode:
		return literal(node.Float64)
	case *parse.NilNode:
		return null
	}
	return opaque
}

func withHoles(outline string) *term {
	var parts []*term
	for known := range strings.SplitSeq(outline, hole) {
		parts = append(parts, literal(known), opaque)
	}
	return concatenate(parts[:len(parts)-1]...)
}

// chain follows fields. With arguments, the last is a method.
func (a *analysis) chain(t *term, names []string, arguments []*term) *term {
	for i, name := range names {
		if i == len(names)-1 && len(arguments) > 0 {
			return mapCases(t, func(receiver *term) *term { return a.method(receiver, name, arguments) })
		}
		t = bounded(a.field(t, name), mostVariableSize)
	}
	return t
}
