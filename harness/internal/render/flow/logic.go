package flow

import "slices"

func certain(holds bool) *Condition {
	if holds {
		return always
	}
	return never
}

func not(c *Condition) *Condition {
	switch c.Op {
	case Always, Never:
		return certain(c == never)
	case Not:
		return c.Operands[0]
	}
	return compound(Not, []*Condition{c})
}

func and(operands ...*Condition) *Condition { return junction(And, always, operands) }

func or(operands ...*Condition) *Condition { return junction(Or, never, operands) }

// choose is yes where c holds, and no elsewhere.
func choose(c, yes, no *Condition) *Condition {
	switch {
	case yes.same(no):
		return yes
	case yes == always || yes.same(c) && c.doubts == 0: // two things that are not known need not be the same
		return or(c, no)
	case no == never || no.same(c) && c.doubts == 0:
		return and(c, yes)
	case no == always:
		return or(not(c), yes)
	}
	return or(and(c, yes), and(not(c), no))
}

// junction is constant only if its operands make it so. It does not take "a and not a" for Never, since a test is only
// nearly what the template does, and an arm that is ruled out is not analysed.
func junction(op Op, neutral *Condition, operands []*Condition) *Condition {
	decisive, last, count, room := not(neutral), neutral, 0, 0
	for _, operand := range operands {
		if operand == decisive {
			return operand
		}
		if operand != neutral {
			last, count, room = operand, count+1, room+max(len(operand.Operands), 1)
		}
	}
	if count < 2 {
		return last
	}
	g := group{op: op, parts: make([]*Condition, 0, room)}
	for _, operand := range operands {
		if operand != neutral {
			g.add(operand)
		}
	}
	g.simplify(neutral)
	if len(g.parts) == 1 {
		return g.parts[0]
	}
	c := compound(op, g.parts)
	if g.isIdle && op == And {
		c.doubts++
	}
	c.facts, c.isIdle = g.facts, g.isIdle
	return c
}

// group gathers the operands of an And or an Or.
type group struct {
	op    Op
	parts []*Condition
	size  int
	// facts are the marks of the parts that are plain tests.
	facts uint64
	// settled counts the first parts, which were simplified together before. fresh has the marks of the plain tests after them.
	settled int
	fresh   uint64
	isIdle  bool
}

func (g *group) add(c *Condition) {
	switch {
	case c.Op == g.op && len(g.parts) == 0:
		g.parts, g.size, g.facts, g.isIdle = append(g.parts, c.Operands...), c.size, c.facts, c.isIdle
		g.settled = len(g.parts)
		return
	case c.Op == g.op:
		g.isIdle = g.isIdle || c.isIdle
		for _, part := range c.Operands {
			g.add(part)
		}
		return
	case c.Op == Not && len(c.Operands[0].Operands) > 0 && c.Operands[0].Op != g.op:
		for _, part := range c.Operands[0].Operands {
			g.add(not(part))
		}
		return
	case g.size+c.size > maxConditionSize:
		c = unknown
	}
	if c.isPlain() && c.marks != 0 {
		known := g.valueOf(c)
		if g.isIdle = g.isIdle || known == certain(g.op == Or); known == certain(g.op == And) {
			return
		}
		g.facts, g.fresh = g.facts|c.marks, g.fresh|c.marks
	} else if slices.ContainsFunc(g.parts, c.same) {
		return
	}
	g.parts, g.size = append(g.parts, c), g.size+c.size
}

// isPlain reports whether it is one test, or the opposite of one.
func (c *Condition) isPlain() bool { return c.size == 1 || c.Op == Not && c.size == 2 }

// valueOf is what a plain test may be taken for beside the group's own. It is the test itself if they do not tell.
func (g *group) valueOf(test *Condition) *Condition {
	if g.facts&test.marks == 0 {
		return test
	}
	for _, part := range g.parts {
		switch {
		case part.same(test):
			return certain(g.op == And)
		case part.Op == Not && part.Operands[0].same(test), test.Op == Not && test.Operands[0].same(part):
			return certain(g.op == Or)
		}
	}
	return test
}

// simplify takes out of the compound parts what the plain ones have settled, and drops those that add nothing.
func (g *group) simplify(neutral *Condition) {
	before, changed := g.parts, false
	for i, part := range before {
		if part.isPlain() || i < g.settled && part.marks&g.fresh == 0 {
			continue
		}
		switch simpler := g.restrict(part); {
		case simpler == not(neutral):
			g.isIdle = true
		case part.isIdle && len(before) > 1 && (part.Op == And || part.Op == Or) && slices.ContainsFunc(before, isTelling):
			before[i], changed = neutral, true
		case simpler != part:
			before[i], changed = simpler, true
		}
	}
	if changed {
		*g = group{op: g.op, isIdle: g.isIdle}
		for _, part := range before {
			if part != neutral {
				g.add(part)
			}
		}
	}
}

func isTelling(c *Condition) bool { return !c.isIdle && c != always && c != never }

func (g *group) restrict(c *Condition) *Condition {
	switch {
	case c.marks&g.facts == 0:
		return c
	case c.isPlain():
		return g.valueOf(c)
	}
	var operands []*Condition
	for i, operand := range c.Operands {
		if simpler := g.restrict(operand); simpler != operand {
			if operands == nil {
				operands = slices.Clone(c.Operands)
			}
			operands[i] = simpler
		}
	}
	switch {
	case operands == nil:
		return c
	case c.Op == Not:
		return not(operands[0])
	}
	return junction(c.Op, certain(c.Op == And), operands)
}

func compound(op Op, operands []*Condition) *Condition {
	c := &Condition{Op: op, Operands: operands, size: 1, hash: uint64(op[0])}
	for _, operand := range operands {
		c.size, c.doubts, c.marks = c.size+operand.size, c.doubts+operand.doubts, c.marks|operand.marks
		c.hash = mix(c.hash, operand.hash)
	}
	return c
}
