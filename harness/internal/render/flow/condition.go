package flow

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// Condition is an expression over values and the cluster. It is never nil, and has at most some hundred nodes.
// A test of a path with Each holds if it does for some item.
type Condition struct {
	Op Op
	// Operands are those of And, Or and Not.
	Operands []*Condition
	Path     Path
	Constant Constant

	hash uint64
	size int
	// doubts counts the tests in it that no value can meet.
	doubts int
}

// Op is the kind of a Condition.
type Op string

// The kinds of Condition.
const (
	Always Op = "always"
	Never  Op = "never"
	And    Op = "and"
	Or     Op = "or"
	Not    Op = "not"

	// Truthy holds if Path is not empty, as if takes it.
	Truthy Op = "truthy"
	// Present holds if Path is there, though it may be empty.
	Present Op = "present"
	// Equal holds if Path is Constant.
	Equal Op = "equal"
	// Greater and Less hold Path against the number Constant.
	Greater Op = "greater"
	Less    Op = "less"
	// Longer holds if Path has more items than the number Constant.
	Longer Op = "longer"
	// Contains holds if the text at Path has Constant in it. It stands for hasPrefix and hasSuffix too.
	Contains Op = "contains"
	// OfKind holds if Path is of the kind Constant, as kindIs names them: string, map, slice, bool, float64 or invalid.
	OfKind Op = "kind"
	// InRange holds if Path is a version within the constraint Constant.
	InRange Op = "semver"
	// Enabled holds if the Subchart at Path is on.
	Enabled Op = "enabled"

	// HasAPI holds if the cluster serves Constant.
	HasAPI Op = "api"
	// KubeVersion holds if the cluster's version is within the constraint Constant.
	KubeVersion Op = "kubernetes"
	// IsUpgrade is .Release.IsUpgrade.
	IsUpgrade Op = "upgrade"
	// Lookup holds if lookup has found something.
	Lookup Op = "lookup"
	// Unknown is what the text does not tell. Path, if it is set, has a part in it.
	Unknown Op = "unknown"
)

// maxConditionSize keeps a walk of a condition cheap, though its nodes are shared.
const maxConditionSize = 300

var (
	seed    = maphash.MakeSeed()
	always  = atom(Always, "", nil)
	never   = atom(Never, "", nil)
	unknown = atom(Unknown, "", nil)
)

func hashOf[T comparable](value T) uint64 { return maphash.Comparable(seed, value) }

func mix(a, b uint64) uint64 { return hashOf([2]uint64{a, b}) }

func atom(op Op, path Path, constant Constant) *Condition {
	c := &Condition{Op: op, Path: path, Constant: constant, size: 1, hash: mix(hashOf([2]string{string(op), string(path)}), hashOf(constant))}
	if op == Unknown || op == Lookup {
		c.doubts = 1
	}
	return c
}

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
	case yes == always || yes.same(c):
		return or(c, no)
	case no == never || no.same(c):
		return and(c, yes)
	case no == always:
		return or(not(c), yes)
	}
	return or(and(c, yes), and(not(c), no))
}

// junction is constant only if its operands make it so. It does not take "a and not a" for Never: the two may be of different items.
func junction(op Op, neutral *Condition, operands []*Condition) *Condition {
	var kept []*Condition
	var last *Condition
	count := 0
	for _, operand := range operands {
		if operand == not(neutral) {
			return operand
		}
		if operand != neutral {
			last = operand
			count++
		}
	}
	if count == 0 {
		return neutral
	} else if count == 1 {
		return last
	}
	size := 0
	for _, operand := range operands {
		parts := []*Condition{operand}
		if operand.Op == op {
			parts = operand.Operands
		}
		for _, part := range parts {
			if size+part.size > maxConditionSize {
				part = unknown
			}
			if part != neutral && !slices.ContainsFunc(kept, part.same) {
				kept, size = append(kept, part), size+part.size
			}
		}
	}
	if len(kept) == 1 {
		return kept[0]
	}
	return compound(op, kept)
}

func compound(op Op, operands []*Condition) *Condition {
	c := &Condition{Op: op, Operands: operands, size: 1, hash: hashOf(op)}
	for _, operand := range operands {
		c.size, c.doubts, c.hash = c.size+operand.size, c.doubts+operand.doubts, mix(c.hash, operand.hash)
	}
	return c
}

func (c *Condition) same(other *Condition) bool { return c.hash == other.hash }

// Atoms lists the tests that the condition is made of.
func (c *Condition) Atoms() (atoms []*Condition) {
	if len(c.Operands) == 0 {
		return []*Condition{c}
	}
	for _, operand := range c.Operands {
		atoms = append(atoms, operand.Atoms()...)
	}
	return lists.UniqueBy(atoms, func(a *Condition) uint64 { return a.hash })
}

// String is such as and(ingress.enabled, not(equal(mode, "a"))).
func (c *Condition) String() string {
	if c.Op == Truthy {
		return string(c.Path)
	}
	arguments := lists.Map(c.Operands, (*Condition).String)
	if c.Path != "" {
		arguments = append(arguments, string(c.Path))
	}
	if c.Constant != nil {
		arguments = append(arguments, fmt.Sprintf("%#v", c.Constant))
	}
	if len(arguments) == 0 {
		return string(c.Op)
	}
	return fmt.Sprintf("%s(%s)", c.Op, strings.Join(arguments, ", "))
}
