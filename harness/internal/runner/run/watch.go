package run

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/result"
)

// watchPrograms goes on watching a healthy release until its programs have run for the plan's time, or one has crashed.
func (s *stepRunner) watchPrograms(ctx context.Context) error {
	e := &s.evidence
	if s.index != s.Plan.WatchedStep() || e.Refused() || analysis.Reality(*e) != result.Healthy {
		return nil
	}
	seconds, found := e.RunningFor()
	if !found || seconds >= s.Plan.Watch.Seconds() {
		return nil
	}
	e.WatchedFrom = e.Now
	for end := e.Now + s.Plan.Watch.Seconds() - seconds; e.Now < end && analysis.Reality(*e) != result.Unhealthy; {
		if err := sleep(ctx, tick); err != nil {
			return err
		}
		if err := s.watch(ctx); err != nil {
			return err
		}
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	return s.reality(ctx)
}
