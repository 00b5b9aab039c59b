package run

import (
	"context"
	"fmt"
	"math"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// watchPrograms goes on watching a healthy release until its programs have run for the script's time, or one has crashed.
func (s *stepRunner) watchPrograms(ctx context.Context) error {
	e, known := &s.evidence, facts.Of(s.evidence)
	if s.index != s.Script.WatchedStep() || e.Refused() || analysis.Reality(known) != result.Healthy {
		return nil
	}
	seconds, found := known.RunningFor()
	if !found || seconds >= s.Script.Watch.Seconds() {
		return nil
	}
	e.WatchedFrom = e.Now
	for end := e.Now + s.Script.Watch.Seconds() - seconds; e.Now < end && analysis.Reality(facts.Of(*e)) != result.Unhealthy; {
		if err := kube.Sleep(ctx, tick); err != nil {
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

// warnOfLikelyCause spares the user a time-out's wait for the answer. With a patience that was asked for, the verdict itself comes soon.
func (s *stepRunner) warnOfLikelyCause(e facts.Step) {
	const interval = 2
	endsSoon := e.Patience > 0 && !e.Patient && !e.DefaultPatience && s.mayEndEarly()
	if s.Warn == nil || e.Now < s.nextGuess || endsSoon {
		return
	}
	s.nextGuess = e.Now + interval
	if cause := analysis.LikelyCause(e); cause != "" {
		s.nextGuess = math.Inf(1)
		if !e.Patient && (e.Claim != "" || s.mayEndEarly()) {
			cause += " If it may only be slow, seatrial waits for the time-out; --patience 20s ends it sooner."
		}
		s.Warn(fmt.Sprintf("the %s still waits. Likely cause: %s", s.step.Action, cause))
	}
}
