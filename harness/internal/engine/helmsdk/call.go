package helmsdk

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// HistoryLimit is the number of revisions that Helm's command keeps.
const HistoryLimit = 10

// windDown is how long the SDK gets to do what it does after a time-out: apply delete policies and store the failure.
const windDown = 5 * time.Second

// Caller says who calls the SDK, and on what.
type Caller struct {
	Config    *rest.Config
	Namespace string
	Manager   string

	// grace is added to windDown.
	grace time.Duration
}

// Fault is an error of a call that says nothing about the chart.
type Fault struct{ Err error }

func (f Fault) Error() string { return f.Err.Error() }

// Unsupported is the error of a Fault that says why the engine cannot take the action.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// Call makes one SDK call on a transport of its own, which is revoked when Call returns.
// The call should end its waits when ctx ends (see Wait), and its other work with the transport.
func (c Caller) Call(ctx context.Context, call func(work context.Context, getter *Getter) error) (engine.Outcome, error) {
	transport := NewRevocableTransport(c.Manager)
	defer transport.Revoke()
	transport.killed = func() bool { return engine.Killed(ctx) }
	getter, err := NewGetter(kube.ForEngine(ctx, c.Config), c.Namespace, transport)
	if err != nil {
		return engine.Outcome{}, err
	}
	done := make(chan error, 1)
	go func() { done <- call(transport.Context(), getter) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		if engine.Killed(ctx) {
			transport.Revoke()
		}
		select {
		case err = <-done:
		case <-time.After(windDown + c.grace):
			err = ErrEndedEarly
		}
	}
	if err != nil && engine.Killed(ctx) {
		err = ErrEndedEarly // and not whatever a refused request led to
	}
	if fault := transport.Fault(); errors.Is(fault, kube.ErrSpared) {
		return engine.Outcome{}, fault
	} else if fault != nil {
		return engine.Outcome{}, fmt.Errorf("the API server could not be reached: %w", fault)
	}
	if fault, isFault := errors.AsType[Fault](err); isFault {
		if reason, isUnsupported := errors.AsType[Unsupported](fault.Err); isUnsupported {
			return engine.Outcome{Unsupported: string(reason)}, nil
		}
		return engine.Outcome{}, fault.Err
	}
	outcome := engine.Outcome{Claim: result.Succeeded}
	if err != nil {
		outcome = engine.FromHelmError(err.Error())
		if cause := transport.serverErrors.behind(outcome); cause != nil {
			return engine.Outcome{}, cause
		}
	}
	outcome.Warnings = transport.Warnings()
	return outcome, nil
}

// ErrEndedEarly stands for the time-out of a wait that seatrial has ended.
var ErrEndedEarly = fmt.Errorf("seatrial ended the wait: %w", context.DeadlineExceeded)

// Wait runs one of the SDK's waits, and brings its time-out forward to when ctx ends.
// The wait that is left behind only reads, and fails once the transport is revoked.
func Wait(ctx context.Context, wait func() error) error {
	done := make(chan error, 1)
	go func() { done <- wait() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ErrEndedEarly
	}
}
