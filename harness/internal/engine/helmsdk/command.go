package helmsdk

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
)

// Manager is the field manager of Helm's command.
const Manager = "helm"

// Options of both Helm engines.
const (
	NoWait = "nowait" // leave out --wait
	Jobs   = "jobs"   // add --wait-for-jobs
)

// Call is one action for an SDK to carry out.
type Call struct {
	engine.Target
	engine.Request
	Getter *Getter
	// Waits ends when the SDK's waits should; Line when all its work should.
	Waits, Line context.Context
}

// Define makes an engine that acts as Helm's command does, on an SDK of the given version.
func Define(name, version string, run func(Call) error) engine.Definition {
	return engine.Definition{
		Name:      name,
		Options:   engine.Options{NoWait, Jobs},
		Exclusive: [][2]string{{NoWait, Jobs}},
		Build: func(context.Context, engine.Sources) (engine.Constructor, error) {
			return func(site engine.Site) engine.Engine {
				return &command{InProcess{version}, site, run}
			}, nil
		},
	}
}

// InProcess is the part of engine.Engine that is the same for all engines with nothing in the cluster.
type InProcess struct{ Version string }

// Traits implements engine.Engine.
func (p InProcess) Traits() engine.Traits {
	return engine.Traits{Version: p.Version, Order: manifest.HelmOrder}
}

// SetUp implements engine.Engine.
func (InProcess) SetUp(context.Context) error { return nil }

// Pulse implements engine.Engine.
func (InProcess) Pulse(context.Context) (string, error) { return "", nil }

type command struct {
	InProcess
	site engine.Site
	run  func(Call) error
}

func (c *command) Open(target engine.Target) engine.Release {
	return &commandRelease{NewStorage(c.site.Client.Typed, target), c, target}
}

type commandRelease struct {
	*Storage
	command *command
	target  engine.Target
}

func (r *commandRelease) Do(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	caller := Caller{Config: r.command.site.Client.Config(), Namespace: r.target.Namespace, Manager: Manager}
	return caller.Call(ctx, func(line context.Context, getter *Getter) error {
		return r.command.run(Call{Target: r.target, Request: request, Getter: getter, Waits: ctx, Line: line})
	})
}

func (*commandRelease) Close(context.Context) error { return nil }
