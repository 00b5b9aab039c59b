package argocd

import (
	"context"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func (r *release) Begin(action result.Action) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outdated = lifecycle.Deploys(action)
	return nil
}

// render does what the repo server does, whose output only Argo CD's API server hands out: every sync is revision 1.
func (r *release) render(request engine.Request) error {
	apiVersions, err := r.cluster.Client.APIVersions()
	if err != nil {
		return err
	}
	cluster := sees(request.Settings, chart.Capabilities{Kubernetes: r.cluster.Kubernetes, APIVersions: apiVersions})
	request.Revision, request.Helm4 = 1, since(r.id(), usesHelm4)
	// If the chart does not render, Argo CD says so itself.
	rendering, _ := render.New(request.Release, render.Cluster{Capabilities: cluster}).Render(0)
	rendered := rendering.Own.Objects
	if r.settings.SkipHooks && slices.ContainsFunc(rendered, isPrintedHook) {
		return errors.New("kustomize leaves out the chart's hooks, which Argo CD cannot do for a chart by itself: only lint can judge this release")
	}
	if rendered, err = adjust(r.id(), request.Release, rendered); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rendered, r.seen, r.outdated = rendered, application{}, false
	return nil
}

// renders reports whether the chart has an object that passes the test.
func (r *release) renders(test func(manifest.Object) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.rendered, test)
}

// Manifest is our own rendering, under the names that Argo CD gave where they are random or generated.
func (r *release) Manifest(context.Context) (manifest.Manifest, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outdated || r.seen.Name == "" || r.seen.Annotations[refreshAnnotation] == hard {
		return nil, nil
	}
	theirs := slices.DeleteFunc(slices.Clone(r.seen.Status.Resources), func(o resource) bool { return o.RequiresPruning })
	return rename(r.rendered, append(theirs, r.seen.hooks()...)), nil
}

func rename(ours manifest.Manifest, theirs []resource) manifest.Manifest {
	renamed := slices.Clone(ours)
	known := func(ref timeline.Ref) bool {
		return slices.ContainsFunc(theirs, func(o resource) bool { return o.Ref() == ref })
	}
	for _, their := range theirs {
		if _, found := renamed.Find(their.Ref()); found {
			continue
		}
		i := slices.IndexFunc(renamed, func(o manifest.Object) bool {
			return o.Ref.Kind() == their.Kind && !known(o.Ref) && lifecycle.SyncOrder().IsHook(o) == (their.HookType != "")
		})
		if i >= 0 {
			renamed[i].Ref = their.Ref()
		}
	}
	return renamed
}
