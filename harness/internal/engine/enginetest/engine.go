// Package enginetest is an engine for tests. Left alone it deploys much as Helm does; a script makes it do anything else.
package enginetest

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// Version is what the engine says of itself.
const Version = "1.2.3"

// Script takes the place of one action. It may call release.Deploy for what the engine would have done.
type Script func(ctx context.Context, release *Release, request engine.Request) (engine.Outcome, error)

// Answer is a script that writes nothing, and answers at once.
func Answer(outcome engine.Outcome, err error) Script {
	return func(context.Context, *Release, engine.Request) (engine.Outcome, error) { return outcome, err }
}

// Engine is an engine.Engine. Set its fields before it is used.
type Engine struct {
	Cluster kube.ClusterInfo
	Scripts map[result.Action]Script
	// These are the traits.
	WaitsOut bool
	AtOnce   int
	// CloseError is what closing a release gives.
	CloseError error

	mu       sync.Mutex
	restarts int
	down     error
	calls    []string
}

// Traits implements engine.Engine.
func (e *Engine) Traits() engine.Traits {
	return engine.Traits{Version: Version, WaitsOut: e.WaitsOut, AtOnce: e.AtOnce}
}

// SetUp implements engine.Engine.
func (e *Engine) SetUp(context.Context) error { return nil }

// Health implements engine.Engine.
func (e *Engine) Health(context.Context) (string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return strconv.Itoa(e.restarts), e.down
}

// Open implements engine.Engine.
func (e *Engine) Open(target engine.Target) engine.Release {
	return &Release{Target: target, engine: e}
}

// Restart changes the value of Health.
func (e *Engine) Restart() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.restarts++
}

// GoDown makes Health fail.
func (e *Engine) GoDown(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.down = err
}

// Calls lists what the engine was asked to do, such as "install web" and "close web", where web is a release.
func (e *Engine) Calls() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.calls)
}

func (e *Engine) note(call string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.calls = append(e.calls, call)
}
