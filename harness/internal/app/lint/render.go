package lint

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
)

// render gives the revision its objects as the step's engine would render them. If it cannot, the step gets a finding that says why.
func (w *walk) render(s *step, next *revision) bool {
	p, release := &s.prediction, next.release
	if p.Semantics.AddsBuildMetadata {
		release.Chart = release.Chart.WithBuildMetadata()
	}
	asHelm := release
	if p.Semantics.AlwaysInstalls {
		release.Revision = 1
	}
	draw := w.draws % 2
	w.draws++
	cluster := w.seenBy(next.engine, release, p.Semantics)
	objects, err := release.Draw(cluster, draw)
	if err != nil {
		assumed := w.assumedAPIs
		w.assumedAPIs = release.NamedAPIVersions(cluster)
		if retried, failed := release.Draw(w.seenBy(next.engine, release, p.Semantics), draw); failed == nil {
			cluster, objects, err = w.seenBy(next.engine, release, p.Semantics), retried, nil
			s.Message = "the chart renders only where the APIs that it asks for are served, so they are assumed: " + rules.Few(groupVersions(w.assumedAPIs))
		} else {
			w.assumedAPIs = assumed
		}
	}
	if next.sources = cluster.Cache.SourceMap(release, cluster); err != nil {
		s.sources, s.Findings = next.sources, []result.Finding{unrenderable(err, release, cluster, p.Semantics)}
		return false
	}
	w.kinds.learn(objects)

	// What these further renderings would have told is left unknown if they fail.
	again, err := release.Draw(cluster, 1-draw)
	if err != nil {
		again = objects
	}
	later := release
	later.Revision++
	successor, _ := later.Draw(cluster, draw)
	if next.objects, err = registry.Adjust(next.engine, release, chart.Marked(objects, again, successor)); err != nil {
		s.Findings = []result.Finding{unrenderable(err, release, cluster, p.Semantics)}
		return false
	}
	if asHelm.Revision != release.Revision {
		helms, _ := asHelm.Draw(cluster, draw)
		p.Unrendered, s.helmSources = helms.Beyond(objects), cluster.Cache.SourceMap(asHelm, cluster)
	}
	if p.Semantics.Kustomizes && !p.Semantics.AddsBuildMetadata && p.Action == result.Install && release.MayKeepPlus(cluster) {
		withMetadata := release
		withMetadata.Chart = release.Chart.WithBuildMetadata()
		p.WithBuildMetadata, _ = withMetadata.Draw(cluster, draw)
		p.WithBuildMetadata, _ = registry.Adjust(next.engine, release, p.WithBuildMetadata)
	}
	if p.Semantics.StoresRelease {
		p.ReleaseSize = release.StoredSize(cluster)
	}
	return true
}

// seenBy is the cluster as a rendering sees it.
func (w *walk) seenBy(id engine.ID, release chart.Release, semantics lifecycle.Semantics) chart.Capabilities {
	cluster := w.capabilities
	served := apiVersions(w.supplied, w.leftovers, w.latest().objects)
	// Helm installs crds/ before it renders.
	if semantics.StoresRelease && len(w.history) == 0 {
		crds, _ := registry.Adjust(id, release, release.CRDs(cluster)) // render reports it
		served = append(served, apiVersions(crds)...)
	}
	// Steps that differ only in APIs that the chart never names can share a rendering.
	named := release.NamedAPIVersions(cluster)
	served = slices.DeleteFunc(served, func(api string) bool { return !slices.Contains(named, chart.GroupVersion(api)) })
	cluster.APIVersions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(cluster.APIVersions, served, w.assumedAPIs))))
	if !semantics.Order.WithoutLookup {
		cluster.Objects = w.stored(semantics.Order)
	}
	return registry.Sees(id, release.Settings, cluster)
}

// groupVersions leaves out the kinds.
func groupVersions(apis []string) (short []string) {
	for _, api := range apis {
		short = append(short, chart.GroupVersion(api))
	}
	return slices.Compact(short)
}

func unrenderable(cause error, release chart.Release, cluster chart.Capabilities, semantics lifecycle.Semantics) result.Finding {
	finding := apply.Unusable(cause)
	finding.Basis = result.Predicted
	switch afterLookup := release.FailsAfterLookup(cluster); {
	case afterLookup && semantics.Order.WithoutLookup:
		finding.Fix = "let the template work when lookup finds nothing: with this engine, it never finds anything."
	case afterLookup:
		finding.Severity = result.Inconclusive
		finding.Fix = "the template uses lookup, and lint has no cluster. List the objects that it looks for as prerequisites in .seatrial.yaml."
	case release.Revision > 1:
		finding.Fix = "correct this error. The chart renders for an install, and not for this step."
	}
	return finding
}
