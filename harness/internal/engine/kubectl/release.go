package kubectl

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// release has no record in the cluster. Every deployment renders the chart anew, and applies all of it.
type release struct {
	cluster engine.ClusterInfo
	target  engine.Target

	mu      sync.Mutex
	applied manifest.Manifest
	// output is what kubectl printed last, a line for each object.
	output []string
}

func (r *release) Begin(action result.Action) error {
	if lifecycle.Deploys(action) {
		r.note(func() { r.applied = nil })
	}
	return nil
}

func (r *release) Do(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	if request.Action == result.Test {
		return engine.Outcome{Unsupported: "kubectl has no tests: it has applied the test hooks with all else"}, nil
	}
	apiVersions, err := r.cluster.Client.APIVersions()
	if err != nil {
		return engine.Outcome{}, err
	}
	onServer := r.target.Options.Has(serverSide)
	caller := helmsdk.Caller{Config: r.cluster.Client.Config(), Namespace: r.target.Namespace, Manager: manager(onServer)}
	return caller.Call(ctx, func(_ context.Context, getter *helmsdk.Getter) error {
		crds, templates, err := template(request.Release, chart.Capabilities{Kubernetes: r.cluster.Kubernetes, APIVersions: apiVersions})
		if err != nil {
			return err
		}
		var output bytes.Buffer
		command := newCommand(getter, r.target.Namespace, crds+templates, &output)
		if request.Action == result.Uninstall {
			return helmsdk.Wait(ctx, func() error { return command.delete(request.Timeout) })
		}
		// What cannot be read is kubectl's to refuse.
		if objects, err := manifest.Parse(templates, ""); err == nil {
			r.note(func() { r.applied = append(manifest.Manifest{}, objects...) })
		}
		err = command.apply(onServer)
		r.note(func() { r.output = strings.FieldsFunc(output.String(), func(c rune) bool { return c == '\n' }) })
		return err
	})
}

func (r *release) note(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *release) Manifest(context.Context) (manifest.Manifest, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.applied, nil
}

func (r *release) Status(context.Context) (json.RawMessage, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return json.Marshal(map[string][]string{"output": r.output})
}

func (*release) Close(context.Context) error { return nil }
