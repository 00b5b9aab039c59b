package expect

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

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
	program, err := expectation.Compile(expression)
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
