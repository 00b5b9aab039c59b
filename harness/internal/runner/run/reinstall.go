package run

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

// deploy has the engine take the step. One that reinstalls then uninstalls a release which is marked as failed, and installs the chart anew.
func (s *stepRunner) deploy(ctx context.Context) (engine.Outcome, error) {
	failed, err := s.claim(ctx, s.request(s.step.Action))
	if err != nil || !facts.Of(s.evidence).Upgrades() || !s.evidence.Refused() || !registry.Semantics(s.holder).Reinstalls {
		return failed, err
	}
	if latest, err := s.latestRevision(ctx); err != nil || latest.Status != "failed" {
		return failed, err
	}
	if removal, err := s.tryAgain(ctx, s.request(result.Uninstall), result.Uninstall); err != nil || removal.Claim != result.Succeeded {
		return removal, err
	}
	s.removed = true
	install := s.request(result.Install)
	install.Revision, install.Reuses = 1, nil
	outcome, err := s.tryAgain(ctx, install, result.Install)
	s.evidence.Reinstalled = failed.Message
	return outcome, err
}
