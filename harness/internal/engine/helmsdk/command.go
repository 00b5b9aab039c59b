package helmsdk

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// Manager is the field manager of Helm's command.
const Manager = "helm"

// Call is one action for an SDK to carry out.
type Call struct {
	engine.Request
	Options engine.Options
	Getter  *Getter
	// Waits ends when the SDK's waits should; Work when all its work should.
	Waits, Work context.Context

	undo *undo
}

// Wait runs one of the SDK's waits, and brings its time-out forward to when Waits ends.
// Those of the rollback or the uninstall that follows a failure get their full time.
func (c Call) Wait(wait func() error) error {
	if c.Undoing() {
		return Wait(c.Work, wait)
	}
	return Wait(c.Waits, wait)
}

// Undoing reports whether Helm has failed and, under the option atomic, begun to roll back or uninstall.
func (c Call) Undoing() bool { return c.undo != nil && c.undo.begun.Load() }

// Build is Definition.Build for an engine that acts as Helm's command does, on an SDK of the given version.
func Build(version string, run func(Call) error) func(context.Context, engine.Sources) (engine.Constructor, error) {
	return func(context.Context, engine.Sources) (engine.Constructor, error) {
		return Constructor(version, 0, run), nil
	}
}

// Constructor makes an engine that keeps its release as Helm's command does, and carries out each action with run.
// An error of run is Helm's claim, unless it is a Fault. Grace is added to the time that run gets to end an action.
func Constructor(version string, grace time.Duration, run func(Call) error) engine.Constructor {
	return func(cluster engine.ClusterInfo) engine.Engine {
		return &command{InProcess{version}, cluster, grace, run}
	}
}

// InProcess is the part of engine.Engine that is the same for all engines with nothing in the cluster.
type InProcess struct{ Version string }

// Traits implements engine.Engine.
func (p InProcess) Traits() engine.Traits {
	return engine.Traits{Version: p.Version, Order: lifecycle.HelmOrder()}
}

// SetUp implements engine.Engine.
func (InProcess) SetUp(context.Context) error { return nil }

// Health implements engine.Engine.
func (InProcess) Health(context.Context) (string, error) { return "", nil }

type command struct {
	InProcess
	cluster engine.ClusterInfo
	grace   time.Duration
	run     func(Call) error
}

func (c *command) Open(target engine.Target) engine.Release {
	return &commandRelease{NewStorage(c.cluster.Client.Typed, target), c, target}
}

type commandRelease struct {
	*Storage
	command *command
	target  engine.Target
}

func (r *commandRelease) Do(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	caller := Caller{Config: r.command.cluster.Client.Config(), Namespace: r.target.Namespace, Manager: Manager, grace: r.command.grace}
	var undoing *undo
	if r.target.Options.Has(Atomic) && request.Action != result.Rollback && lifecycle.Deploys(request.Action) {
		undoing = &undo{before: request.TimeIsUp}
		caller.Config.Wrap(kube.Intercept(undoing.notice))
		caller.grace += min(request.Timeout, engine.EndGrace)
	}
	outcome, err := caller.Call(ctx, func(work context.Context, getter *Getter) error {
		getter.Mapper = relearningMapper{getter.Mapper}
		return r.command.run(Call{Options: r.target.Options, Request: request, Getter: getter, Waits: ctx, Work: work, undo: undoing})
	})
	outcome.Undone = undoing != nil && undone.MatchString(outcome.Message)
	return outcome, err
}

func (*commandRelease) Close(context.Context) error { return nil }
