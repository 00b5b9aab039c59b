// Package expectation reads the small languages in which a scenario says what it expects.
package expectation

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// ParseEvent reads an entry of an order, such as "Job/seed completed".
func ParseEvent(entry string) (object timeline.Ref, verb timeline.Verb, ok bool) {
	words := strings.Fields(entry)
	if len(words) != 2 {
		return "", "", false
	}
	return timeline.Ref(words[0]), timeline.Verb(words[1]), true
}

// ObjectList is an expectation that holds for each of some objects.
type ObjectList struct {
	Key     string
	Objects []string

	// Holds is what Fact must give for each. Yes and No put its two answers into words.
	Holds   bool
	Fact    func(result.Step, timeline.Ref) bool
	Yes, No string
}

// ObjectLists are the expectations of that shape.
func ObjectLists(want scenario.Expectation) []ObjectList {
	ran := func(s result.Step, r timeline.Ref) bool { return s.Timeline.Ran(r) }
	ranAgain := func(s result.Step, r timeline.Ref) bool { return s.Timeline.RanAgain(r) }
	rolled := func(s result.Step, r timeline.Ref) bool { return s.Timeline.Has(r, timeline.Rolled) }
	changed := func(s result.Step, r timeline.Ref) bool { return s.Timeline.Has(r, timeline.Changed) }
	present := func(s result.Step, r timeline.Ref) bool { return slices.ContainsFunc(s.Present, r.Matches) }
	return []ObjectList{
		{"ran", want.Ran, true, ran, "ran", "did not run"},
		{"neverRan", want.NeverRan, false, ran, "ran", "did not run"},
		{"ranAgain", want.RanAgain, true, ranAgain, "ran again", "did not run again"},
		{"rolled", want.Rolled, true, rolled, "rolled", "did not roll"},
		{"notRolled", want.NotRolled, false, rolled, "rolled", "did not roll"},
		{"changed", want.Changed, true, changed, "changed", "did not change"},
		{"unchanged", want.Unchanged, false, changed, "changed", "did not change"},
		{"present", want.Present, true, present, "exists", "does not exist"},
		{"absent", want.Absent, false, present, "exists", "does not exist"},
	}
}

// costLimit is far above what any honest expression on one object needs.
const costLimit = 10_000_000

// Environment is that of every assertion.
var Environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("object", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Encoders(),
	)
})

// Compile checks an assertion's expression.
func Compile(expression string) (cel.Program, error) {
	env, err := Environment()
	if err != nil {
		return nil, err
	}
	compiled, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, fmt.Errorf("the CEL expression does not compile: %w", issues.Err())
	}
	if kind := compiled.OutputType(); kind != cel.BoolType && kind != cel.DynType {
		return nil, fmt.Errorf("the CEL expression gives a %s, and must be true or false", kind)
	}
	return env.Program(compiled, cel.CostLimit(costLimit))
}
