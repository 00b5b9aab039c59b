package run

import (
	"context"
	"math"

	"github.com/seatrial/seatrial/harness/result"
)

// nextTry starts the step's evidence anew, so that the analysis takes the tries so far for earlier steps.
func (s *stepRunner) nextTry(ctx context.Context) error {
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	if err := s.recorder.NextStep(ctx); err != nil {
		return err
	}
	s.tries = append(s.tries, s.evidence.Events...)
	s.restart()
	return nil
}

// restart readies the step for another call of the engine. The recorder's events stay the step's own.
func (s *stepRunner) restart() {
	next := s.begin(s.index)
	next.tries, next.pending = s.tries, s.pending
	next.evidence.HandOver, next.evidence.Interruption, next.evidence.Placeholders = s.evidence.HandOver, s.evidence.Interruption, s.evidence.Placeholders
	*s = *next
}

// addTries makes the result of a step's last try that of the whole step.
func (s Step) addTries(judged *result.Step, planned result.Action) {
	judged.Action, judged.Timeline, judged.Seconds = planned, s.Timeline(), math.Round((s.Evidence.Claimed-s.Began)*10)/10
}
