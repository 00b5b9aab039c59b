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
	traits := engine.Traits{Version: version, Order: lifecycle.HelmOrder()}
	return InProcess(traits, func(cluster engine.ClusterInfo, target engine.Target) engine.Release {
		return &commandRelease{NewStorage(cluster.Client.Typed, target), cluster.Client, target, grace, run}
	})
}

// InProcess makes an engine that has nothing in the cluster, and so nothing to set up and nothing that can be down.
func InProcess(traits engine.Traits, open func(engine.ClusterInfo, engine.Target) engine.Release) engine.Constructor {
	return func(cluster engine.ClusterInfo) engine.Engine { return &inProcess{traits, cluster, open} }
}

type inProcess struct {
	traits  engine.Traits
	cluster engine.ClusterInfo
	open    func(engine.ClusterInfo, engine.Target) engine.Release
}

func (p inProcess) Traits() engine.Traits                    { return p.traits }
func (inProcess) SetUp(context.Context) error                { return nil }
func (inProcess) Health(context.Context) (string, error)     { return "", nil }
func (p inProcess) Open(target engine.Target) engine.Release { return p.open(p.cluster, target) }

type commandRelease struct {
	*Storage
	client *kube.Client
	target engine.Target
	grace  time.Duration
	run    func(Call) error
}

func (r *commandRelease) Do(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	caller := Caller{Config: r.client.Config(), Namespace: r.target.Namespace, Manager: Manager, grace: r.grace}
	var undoing *undo
	if r.target.Options.Has(Atomic) && request.Action != result.Rollback && lifecycle.Deploys(request.Action) {
		undoing = &undo{before: request.TimeIsUp}
		caller.Config.Wrap(kube.Intercept(undoing.notice))
		caller.grace += min(request.Timeout, engine.EndGrace)
	}
	outcome, err := caller.Call(ctx, func(work context.Context, getter *Getter) error {
		getter.Mapper = relearningMapper{getter.Mapper}
		return r.run(Call{Options: r.target.Options, Request: request, Getter: getter, Waits: ctx, Work: work, undo: undoing})
	})
	outcome.Undone = undoing != nil && undone.MatchString(outcome.Message)
	return outcome, err
}

func (*commandRelease) Close(context.Context) error { return nil }
