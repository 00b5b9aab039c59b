// Package render renders a release as an engine would, with no cluster, and finds the lines behind its objects.
// Ask registry.Renderer for an engine's.
package render

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
)

// Cluster is what a release is rendered for.
type Cluster struct {
	chart.Capabilities
	// Objects are what lookup finds, each with its namespace if its kind has one.
	Objects []*unstructured.Unstructured
	// Interrupt, if set, ends every rendering once it is closed.
	Interrupt <-chan struct{}
	// Cache, if set, spares work that has been done before.
	Cache *Cache
	// Witness, if set, is told of each Draw, on the caller's goroutine.
	Witness func(Trace)
}

// For is an empty cluster of a version of Kubernetes, which also serves the given APIs.
func For(kubernetes string, apiVersions ...string) Cluster {
	return Cluster{Capabilities: chart.Capabilities{Kubernetes: kubernetes, APIVersions: apiVersions}}
}

// Renderer holds a release and a cluster as Helm is given them.
type Renderer struct {
	chart.Release
	Cluster Cluster

	// stepRevision is the revision that Helm itself would have reached, if the engine renders another.
	stepRevision int
	adjust       Adjustment
	// added names empty templates that the chart gets beside its own, for a templateEdit to fill.
	added []string
}

// Adjustment gives Helm's output as an engine would apply it under the release's Settings.
type Adjustment func(chart.Release, manifest.Manifest) (manifest.Manifest, error)

// New renders as Helm does.
func New(release chart.Release, cluster Cluster) Renderer {
	return Renderer{Release: release, Cluster: cluster}
}

// As is the renderer of an engine.
func (r Renderer) As(semantics lifecycle.Semantics, adjust Adjustment) Renderer {
	r.Helm4, r.adjust = semantics.Helm4, adjust
	if semantics.AddsBuildMetadata {
		r.Chart = r.Chart.WithBuildMetadata()
	}
	if semantics.AlwaysInstalls && r.Revision > 1 {
		r.stepRevision, r.Revision = r.Revision, 1
	}
	if semantics.Order.WithoutLookup {
		r.Cluster.Objects = nil
	}
	return r
}

// Objects is one Draw, as the engine would apply it.
func (r Renderer) Objects(draw int) (manifest.Manifest, error) {
	objects, err := r.Draw(draw)
	if err != nil {
		return nil, err
	}
	return r.adjusted(objects)
}

func (r Renderer) adjusted(objects manifest.Manifest) (manifest.Manifest, error) {
	if r.adjust == nil {
		return objects, nil
	}
	return r.adjust(r.Release, objects)
}

// Rendering is what an engine would deploy.
type Rendering struct {
	// Own has the objects, each marked with what chance and the next revision change of it.
	Own sourcemap.Traced
	// Unrendered has those that Helm renders for this revision, and the engine does not.
	Unrendered sourcemap.Traced
}

// Render takes the draw 0 or 1, and renders again under other conditions to mark what they change. Own has its Sources after an error too.
func (r Renderer) Render(draw int) (rendering Rendering, err error) {
	r.Cluster.Cache = r.Cluster.Cache.orNew()
	rendering.Own.Sources = r.SourceMap()
	objects, err := r.Draw(draw)
	if err != nil {
		return rendering, r.failure(err)
	}
	// A chart may fail by chance, or refuse an upgrade without lookup. What those renderings would have told is then left unknown.
	again, err := r.sharedDraw(1 - draw)
	if chart.Halts(err) {
		return rendering, err
	} else if err != nil {
		again = objects
	}
	next, _ := r.at(r.Revision + 1).sharedDraw(draw)
	if r.stepRevision > 0 {
		helm := r.AsHelm()
		all, _ := helm.sharedDraw(draw)
		rendering.Unrendered = sourcemap.Traced{Objects: all.Beyond(objects), Sources: helm.SourceMap()}
	}
	rendering.Own.Objects, err = r.adjusted(markRandom(objects, again, next))
	return rendering, err
}

// AsHelm is at the revision that Helm itself would have reached.
func (r Renderer) AsHelm() Renderer { return r.at(max(r.Revision, r.stepRevision)) }

func (r Renderer) at(revision int) Renderer {
	r.Revision = revision
	return r
}
