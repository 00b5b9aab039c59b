package lint

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// render gives the revision its objects as the step's engine would render them. If it cannot, the step gets a finding that says why.
func (w *walk) render(s *step, next *revision) bool {
	p, draw := &s.prediction, w.draws%2
	w.draws++
	renderer := w.renderer(*next, p.Semantics, w.assumedAPIs)
	rendering, err := renderer.Render(draw)
	if err != nil {
		named := renderer.NamedAPIVersions()
		hopeful := w.renderer(*next, p.Semantics, named)
		retried, failed := hopeful.Render(draw)
		if failed != nil {
			s.sources, s.Findings = rendering.Own.Sources, []result.Finding{unrenderable(err, renderer, p.Semantics)}
			if trial.FailsByReuse(next.engine, next.release, renderer.Cluster) {
				s.Findings[0].Fix = apply.LacksNewDefaults(err).Fix
			}
			return false
		}
		renderer, rendering, w.assumedAPIs = hopeful, retried, named
		s.Message = "the chart renders only where the APIs that it asks for are served, so they are assumed: " +
			words.Few(slices.Compact(lists.Map(named, render.GroupVersion)))
	}
	next.objects, next.sources = render.WithListOrders(rendering.Own.Objects), rendering.Own.Sources
	w.kinds.Learn(renderer.AllCRDs())
	w.kinds.Learn(next.objects)
	p.Unrendered, s.helmSources = rendering.Unrendered.Objects, rendering.Unrendered.Sources
	if p.Semantics.StoresRelease {
		p.ReleaseSize = renderer.StoredSize()
	}
	if p.Semantics.Kustomizes && !p.Semantics.AddsBuildMetadata && p.Action == result.Install && renderer.MayKeepPlus() {
		renderer.Chart = renderer.Chart.WithBuildMetadata()
		p.WithBuildMetadata, _ = renderer.Objects(draw) // what it would have told is left unknown
	}
	return true
}

// renderer sees the cluster as the steps so far have left it, and the assumed APIs.
func (w *walk) renderer(next revision, semantics lifecycle.Semantics, assumed []string) render.Renderer {
	cluster, bare := w.cluster, registry.Renderer(next.engine, next.release, w.cluster)
	served := slices.Concat(w.supplied.APIVersions(), w.leftovers.APIVersions(), w.latest().objects.APIVersions())
	// Helm installs crds/ before it renders.
	if semantics.StoresRelease && len(w.history) == 0 {
		served = append(served, bare.InstalledCRDs().APIVersions()...)
	}
	// Steps that differ only in APIs that the chart never names can share a rendering.
	named := bare.NamedAPIVersions()
	served = slices.DeleteFunc(served, func(api string) bool { return !slices.Contains(named, render.GroupVersion(api)) })
	cluster.APIVersions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(cluster.APIVersions, served, assumed))))
	if w.live != nil {
		cluster.Objects = w.live.Objects
	} else if !semantics.Order.WithoutLookup {
		cluster = cluster.Holding(next.release, semantics.Order, w.latest().objects, slices.Concat(w.leftovers, w.supplied))
	}
	return registry.Renderer(next.engine, next.release, cluster)
}

func unrenderable(cause error, renderer render.Renderer, semantics lifecycle.Semantics) result.Finding {
	finding := apply.Unusable(cause)
	finding.Basis = result.Predicted
	switch afterLookup := renderer.FailsAfterLookup(); {
	case afterLookup && semantics.Order.WithoutLookup:
		finding.Fix = "let the template work when lookup finds nothing: with this engine, it never finds anything."
	case afterLookup:
		finding.Severity = result.Inconclusive
		finding.Fix = "the template uses lookup, and lint has no cluster. List the objects that it looks for as prerequisites in .seatrial.yaml."
	case renderer.Revision > 1:
		finding.Fix = "correct this error. The chart renders for an install, and not for this step."
	}
	return finding
}
