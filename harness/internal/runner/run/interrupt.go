package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

// interrupt kills a deployment and tries it again. If Helm then refuses, it frees the release and tries a third time.
// The outcome is that of the last try. A deployment that goes wrong before it can be killed is not tried again.
func (s *stepRunner) interrupt(ctx context.Context) (engine.Outcome, error) {
	if s.evidence.Order.IgnoresHooks {
		return engine.Outcome{Unsupported: s.holder.String() + " waits for no hook, so it cannot be killed at a set point"}, nil
	}
	first := result.Upgrade
	if s.current == nil || s.removed {
		first, s.evidence.Action = result.Install, result.Install
	}
	phase := s.evidence.Order.InterruptedIn(s.evidence.Manifest, first)
	outcome, err := s.tryUntilKilled(ctx, first, phase)
	killed := errors.Is(err, engine.ErrKilled)
	switch {
	case killed:
	case err != nil:
		return outcome, err
	case outcome.Claim == result.Succeeded:
		s.current, s.removed = s.evidence.Manifest, false
		return engine.Outcome{Unsupported: s.holder.String() + " ran no hook in this deployment, so it could not be killed at a set point"}, nil
	case s.atGate() || strings.Contains(outcome.Message, gateName):
		return outcome, fmt.Errorf("%s did not wait at %s, the hook at which it is killed: %s", s.holder, gateRef, outcome.Message)
	case script.Killable(s.holder).Equal(s.holder):
		return outcome, nil
	}

	if !killed {
		// Only the model has tried, and the claim must be the controller's.
		return s.tryAgain(ctx, s.request(first), s.evidence.Action)
	}

	s.evidence.Interruption = &facts.Interruption{OfInstall: first == result.Install}
	if err := s.removeGate(ctx); err != nil {
		return outcome, err
	}
	if first == result.Upgrade {
		s.restart() // the two tries are judged as one upgrade, so that what the first has deleted or redrawn counts
	} else if err := s.nextTry(ctx); err != nil {
		return outcome, err
	}
	// Both helm upgrade --install and a controller take what a killed install left for a release.
	if outcome, err = s.claim(ctx, s.request(result.Upgrade)); err != nil || outcome.Claim != result.Failed {
		return outcome, err
	}
	pending, err := s.pendingRevision(ctx)
	if err != nil || pending == nil || !registry.Semantics(s.holder).RollsBack() {
		return outcome, err
	}
	s.evidence.Interruption.Pending, s.evidence.Interruption.Refusal = pending, outcome.Message
	if err := s.free(ctx, *pending); err != nil {
		return outcome, err
	}
	if first == result.Install {
		return s.tryAgain(ctx, s.request(first), first)
	}
	return s.tryAgain(ctx, s.request(first), result.Interrupt)
}

// tryUntilKilled deploys the chart with a gate at the end of the phase. It fails with engine.ErrKilled if the engine got there.
func (s *stepRunner) tryUntilKilled(ctx context.Context, action result.Action, phase lifecycle.Phase) (_ engine.Outcome, err error) {
	request := s.request(action)
	if request.Chart, err = withGate(request.Chart, phase); err != nil {
		return engine.Outcome{}, err
	}
	s.gated = true
	if s.engine(s.holder).Traits().InCluster && script.Killable(s.holder).Equal(s.holder) {
		return s.claim(ctx, request)
	}
	// A process starts with no memory of earlier steps, and the next one has none of this.
	// A controller that corrects drift must let go too: it would unlock the release while its model is at work.
	own := s.release
	if script.Killable(s.holder).Equal(s.holder) || registry.SemanticsWith(s.holder, s.step.Settings).SelfHeals {
		if err := own.Close(ctx); err != nil {
			return engine.Outcome{}, err
		}
		own = s.open(s.holder)
	}
	s.release = s.open(script.Killable(s.holder))
	outcome, err := s.claim(ctx, request)
	closeErr := s.release.Close(ctx)
	s.release = own
	return outcome, cmp.Or(closeErr, err)
}

// tryAgain makes a request, which the analysis takes for the given action.
func (s *stepRunner) tryAgain(ctx context.Context, request engine.Request, as result.Action) (engine.Outcome, error) {
	if err := s.nextTry(ctx); err != nil {
		return engine.Outcome{}, err
	}
	s.evidence.Action = as
	return s.claim(ctx, request)
}

// free carries out the command that release-pending gives.
func (s *stepRunner) free(ctx context.Context, pending facts.Pending) error {
	request := s.request(result.Uninstall)
	if request.RollbackTo = pending.RollbackTo(); request.RollbackTo > 0 {
		request.Action, request.Release = result.Rollback, s.Script.ReleaseOf(s.Script.Since(s.index)[0], s.Namespace)
	}
	outcome, err := s.tryAgain(ctx, request, request.Action)
	if outcome.Claim != result.Succeeded {
		s.evidence.Interruption.NotFreed = cmp.Or(outcome.Message, string(outcome.Claim))
	}
	return err
}
