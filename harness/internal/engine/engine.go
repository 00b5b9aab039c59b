// Package engine is the interface behind which each deployment tool stands.
// An engine knows neither scenarios nor the analysis.
package engine

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Engine is one deployment tool on one cluster. It is safe for concurrent use.
type Engine interface {
	Traits() Traits
	// SetUp puts what the engine needs in the cluster, and waits until it works. It is called once, before Open.
	SetUp(ctx context.Context) error
	// Health fails if a part of the engine is down. Its value changes when a part has restarted.
	Health(ctx context.Context) (string, error)
	// Open writes nothing. The release may exist already, made by another engine or left by one that was killed.
	Open(target Target) Release
}

// Traits are the facts about an engine that others need.
type Traits struct {
	Version string
	Order   lifecycle.Order
	// InCluster marks an engine that has controllers to set up.
	InCluster bool
	// WaitsOut marks an engine that can be cut off in a wait, but then cannot take a further step.
	WaitsOut bool
	// StalledByCRDs marks an engine whose work on every release stalls when any CRD changes.
	StalledByCRDs bool
	// AtOnce is the most releases that the engine may be given at a time, or zero for any number.
	AtOnce int
}

// Target is where a release goes, and with which of the engine's options.
type Target struct {
	Name string
	// ID is unique to this release in the cluster, and names the engine's own objects for it.
	ID string
	// Namespace exists, and no other release of that name is in it.
	Namespace string
	Options   Options
	// Confined marks a release that may be given no rights outside Namespace.
	Confined bool
}

// Release is one release under one engine. Only Manifest may be called while another call runs.
type Release interface {
	// Begin goes before each Do beside which Manifest is called, so that Manifest does not answer for the action before.
	Begin(action result.Action) error
	// Do carries out one action and returns the engine's claim.
	//
	// Cancelling ctx brings the engine's time-out forward: the claim is then Stuck,
	// and once Do has returned the engine writes nothing more for this action.
	// If the cause is ErrKilled, an engine with no controller writes nothing more at all, not even its failure.
	// An error is a fault of the harness or its surroundings, never the chart's.
	Do(ctx context.Context, request Request) (Outcome, error)
	// Manifest is what the engine is working from in the latest action. It is nil until the engine has one.
	Manifest(ctx context.Context) (manifest.Manifest, error)
	// Status is the engine's own record of the release, as a JSON object. It leaves out the values.
	Status(ctx context.Context) (json.RawMessage, error)
	// Close stops the engine's work on the release and removes its bookkeeping. It uninstalls nothing,
	// so another engine can then take the release over.
	Close(ctx context.Context) error
}

// Request is one action. Release is what the release should be afterwards:
// for a rollback the earlier one, and for a test or an uninstall the current one.
// The action is never an interrupt, which the runner makes out of other actions.
// An engine takes a release over in an upgrade or a redeploy, or in an install if it needs Helm's storage and there is none.
type Request struct {
	Action result.Action
	chart.Release
	// TakeOwnership asks for Helm's flag of that name. A Helm that lacks it answers Unsupported, and other engines ignore it.
	TakeOwnership bool
	// RollbackTo is the stored revision that a rollback restores. Zero is the one before the latest. Only Helm's command reads it.
	RollbackTo int
	// Timeout is granted anew to each wait.
	Timeout time.Duration
	// TimeIsUp is for an engine that would wait for ever. Its driver calls it once, before it ends the wait,
	// since that may remove what was in the way. It returns when the cluster has been looked at.
	TimeIsUp func()
}

// Outcome is what an engine said of one action.
type Outcome struct {
	Claim   result.Claim `json:"claim,omitempty"`
	Message string       `json:"message,omitempty"`
	// Unsupported, if set, says why the engine has no such action. There is then no claim.
	Unsupported string `json:"unsupported,omitempty"`
	// Warnings are those that the API server gave the engine.
	Warnings []string `json:"warnings,omitempty"`
	// Undone marks a failure after which the engine rolled back or uninstalled by itself.
	Undone bool `json:"undone,omitempty"`
	// OutOfSync lists the objects that the engine holds to differ from the chart after it has deployed it.
	OutOfSync []manifest.Identity `json:"outOfSync,omitempty"`
	// Statuses are the states that the engine's own resource went through.
	Statuses []json.RawMessage `json:"statuses,omitempty"`
}

// ErrKilled is the cause of a context that ends an action as SIGKILL would.
var ErrKilled = errors.New("the engine was killed")

// Killed reports whether the context has ended with ErrKilled.
func Killed(ctx context.Context) bool { return errors.Is(context.Cause(ctx), ErrKilled) }

// EndGrace bounds the work of ending an action, after its context is cancelled. On a busy machine a controller takes long to answer.
const EndGrace = 90 * time.Second

// AfterEnd is a context for that work.
func AfterEnd(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), EndGrace)
}
