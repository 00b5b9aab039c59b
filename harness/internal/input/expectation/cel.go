package expectation

import (
	"fmt"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
)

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
