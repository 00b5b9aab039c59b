package flow

import (
	"fmt"
	"hash/maphash"
	"math/bits"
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
	// marks has a bit for each test in it that is the same wherever it stands, as one of any item is not.
	// facts has those of its own operands that are plain tests.
	marks, facts uint64
	// isIdle marks an And that contradicts itself, and an Or that always holds.
	isIdle bool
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

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0xa0761d6478bd642f, b^0xe7037ed1a0b428db)
	return high ^ low
}

func atom(op Op, path Path, constant Constant) *Condition {
	c := &Condition{Op: op, Path: path, Constant: constant, size: 1, hash: mix(hashOf([2]string{string(op), string(path)}), hashOf(constant))}
	if op == Unknown || op == Lookup {
		c.doubts = 1
	} else if !strings.Contains(string(path), "*") {
		c.marks = 1 << (c.hash % 64)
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
