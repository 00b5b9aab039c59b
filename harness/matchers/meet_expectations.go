package matchers

import (
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

// MeetExpectations succeeds if a result.Run met every expectation of its scenario.
// A run that had an error, or was skipped, matches neither this nor its negation.
func MeetExpectations() types.GomegaMatcher { return &runMatcher{} }

type runMatcher struct{ run result.Run }

func (m *runMatcher) Match(actual any) (bool, error) {
	run, ok := actual.(result.Run)
	switch {
	case !ok || len(run.Steps) == 0:
		return false, fmt.Errorf("expected a result.Run that has steps, and got %T", actual)
	case run.Error != "":
		return false, fmt.Errorf("%s on %s had an error: %s", run.Scenario, run.Engine, run.Error)
	case run.Skipped != "":
		return false, fmt.Errorf("%s on %s was skipped: %s", run.Scenario, run.Engine, run.Skipped)
	}
	m.run = run
	return run.Passed(), nil
}

func (m *runMatcher) FailureMessage(any) string {
	return "Expected the run to meet its expectations\n" + report.Failure(m.run)
}

func (m *runMatcher) NegatedFailureMessage(any) string {
	return fmt.Sprintf("Expected %s on %s not to meet its expectations, and it met them all", m.run.Scenario, m.run.Engine)
}
