package expect

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// costLimit is far above what any honest expression on one object needs.
const costLimit = 10_000_000

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable("object", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(), ext.Encoders())
})

// Compile checks an assertion's expression.
func Compile(expression string) (cel.Program, error) {
	env, err := environment()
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

// Assert lists the assertions that live objects do not meet. A miss quotes the fields that its expression reads, apart from a Secret's data.
func Assert(assertions []scenario.Assertion, live manifest.Manifest) (misses []result.Miss) {
	for _, assertion := range assertions {
		miss := result.Miss{Key: "assert", Expected: assertion.Object + ": " + assertion.That, Actual: "there is no " + assertion.Object}
		for _, object := range live {
			ref := object.Ref
			if !timeline.Ref(assertion.Object).Matches(ref) {
				continue
			}
			if err := evaluate(assertion.That, object.Body); err != nil {
				miss.Actual = fmt.Sprintf("of %s: %v", ref, err)
				break
			}
			miss.Actual = ""
		}
		if miss.Actual != "" {
			misses = append(misses, miss)
		}
	}
	return misses
}

func evaluate(expression string, object *unstructured.Unstructured) error {
	program, err := Compile(expression)
	if err != nil {
		return err
	}
	value, _, err := program.Eval(map[string]any{"object": object.Object})
	if err != nil {
		return err
	}
	if holds, isBool := value.Value().(bool); !isBool {
		return fmt.Errorf("it gives a %s, not true or false", value.Type().TypeName())
	} else if !holds {
		return errors.New(strings.Join(append([]string{"it is false"}, actualValues(expression, object)...), "; "))
	}
	return nil
}
