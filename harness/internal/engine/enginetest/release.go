package enginetest

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Release is an engine.Release.
type Release struct {
	engine.Target

	engine *Engine
	// deployed is the manifest of the latest deployment.
	deployed manifest.Manifest
	last     engine.Outcome

	mu      sync.Mutex
	working manifest.Manifest
}

// Begin implements engine.Release.
func (r *Release) Begin(result.Action) error {
	r.SetManifest(nil)
	return nil
}

// Do implements engine.Release.
func (r *Release) Do(ctx context.Context, request engine.Request) (_ engine.Outcome, err error) {
	r.engine.note(string(request.Action) + " " + r.Name)
	if script := r.engine.Scripts[request.Action]; script != nil {
		r.last, err = script(ctx, r, request)
	} else {
		r.last, err = r.Deploy(ctx, request)
	}
	return r.last, err
}

// SetManifest sets what Manifest gives.
func (r *Release) SetManifest(objects manifest.Manifest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.working = objects
}

// Manifest implements engine.Release.
func (r *Release) Manifest(context.Context) (manifest.Manifest, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.working, nil
}

// Status is the latest outcome.
func (r *Release) Status(context.Context) (json.RawMessage, error) { return json.Marshal(r.last) }

// Close implements engine.Release.
func (r *Release) Close(context.Context) error {
	r.engine.note("close " + r.Name)
	return r.engine.CloseError
}
