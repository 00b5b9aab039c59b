// Package matchers holds Gomega matchers for seatrial's results.
//
// MeetExpectations takes a result.Run. The others take a result.Step, or a result.Run, which stands for its last step.
// A step that was not judged is an error to them, so it matches neither a matcher nor its negation.
package matchers

import (
	"fmt"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// stepMatcher asks the same code as a scenario file's expectations do.
type stepMatcher struct {
	relation string
	want     scenario.Expectation
	// negated marks a want that says what must not be, for a matcher that says it is.
	negated bool

	step   result.Step
	misses []result.Miss
}

func matching(relation string, want scenario.Expectation) types.GomegaMatcher {
	return &stepMatcher{relation: relation, want: want}
}

func (m *stepMatcher) Match(actual any) (bool, error) {
	steps, err := judgedSteps(actual)
	if err != nil {
		return false, err
	}
	// A mistyped word or name would otherwise satisfy every negation.
	if err := scenariofile.ValidateExpectation(m.want); err != nil {
		return false, err
	}
	if unknown := expect.UnknownObjects(m.want, steps); len(unknown) > 0 {
		return false, fmt.Errorf("the chart has no %s", unknown[0])
	}
	m.step, m.misses = steps[len(steps)-1], expect.Check(m.want, steps)
	return len(m.misses) == 0 != m.negated, nil
}

func judgedSteps(actual any) ([]result.Step, error) {
	var steps []result.Step
	switch actual := actual.(type) {
	case result.Step:
		steps = []result.Step{actual}
	case result.Run:
		if actual.Error != "" {
			return nil, fmt.Errorf("%s on %s had an error: %s", actual.Scenario, actual.Engine, actual.Error)
		}
		steps = actual.Steps
	}
	if len(steps) == 0 {
		return nil, fmt.Errorf("expected a result.Step, or a result.Run that has steps, and got %T", actual)
	}
	if last := steps[len(steps)-1]; last.Status != result.Judged {
		return nil, fmt.Errorf("the step was not judged: its status is %s: %s", last.Status, last.Message)
	}
	return steps, nil
}

func (m *stepMatcher) FailureMessage(any) string        { return m.message("to") }
func (m *stepMatcher) NegatedFailureMessage(any) string { return m.message("not to") }

func (m *stepMatcher) message(to string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Expected\n%s%s %s\n", report.Step(m.step), to, m.relation)
	for _, miss := range m.misses {
		text.WriteString(report.Actual(miss))
	}
	return text.String()
}
