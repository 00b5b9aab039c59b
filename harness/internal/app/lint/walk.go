package lint

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/handover"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
	"github.com/seatrial/seatrial/harness/result"
)

// walk is what the steps so far would have left in a cluster.
type walk struct {
	script    *script.Script
	engine    engine.ID
	namespace string
	cluster   render.Cluster
	kinds     render.Kinds

	// history holds the revisions of the release. It is empty while there is none.
	history []revision
	// supplied and leftovers are as in facts.Prediction.
	supplied, leftovers manifest.Manifest
	// crds are those that the cluster has, as they were last written. An upgrade may leave one of crds/ as it was.
	crds manifest.Manifest
	// edits are those that were made by hand since the latest revision.
	edits []facts.HandEdit
	// assumedAPIs are those without which the chart does not render. Its user is meant to supply them.
	assumedAPIs []string
	// live is set if the walk starts from a release in somebody's cluster.
	live *script.Live
	// draws counts the renderings, so that no two steps in a row share their random values.
	draws int
}

// revision is one deployment.
type revision struct {
	release chart.Release
	// version is the chart's.
	version string
	engine  engine.ID
	objects manifest.Manifest
	sources *sourcemap.Map
	// supplied is what stood beside it.
	supplied manifest.Manifest
	// storedFromClient marks one that Helm's storage has as applied from the client.
	storedFromClient bool
}

func (w *walk) latest() revision {
	if len(w.history) == 0 {
		return revision{}
	}
	return w.history[len(w.history)-1]
}

func (w *walk) take(index int) step {
	planned := w.script.Steps[index]
	id := planned.EngineOr(w.engine)
	semantics := registry.SemanticsOf(id, planned.Release)
	s := step{Step: result.Step{Action: planned.Action, Status: result.Linted, Engine: planned.OtherEngine(w.engine)}}
	var interruption *facts.Interruption
	if planned.Action == result.Interrupt {
		if interruption = (&facts.Interruption{OfInstall: planned.Revision == 1}); interruption.OfInstall {
			planned.Action = result.Install
		}
	}
	skip := func(status result.Status, reason string) step {
		s.Status, s.Message = status, reason
		return s
	}
	switch {
	case planned.Skipped != "":
		return skip(result.Skipped, planned.Skipped)
	case planned.Live != nil:
		return w.stand(s, planned, id, semantics)
	case !planned.Action.ByEngine():
		w.act(planned)
		return skip(result.Skipped, "only a run can judge this step")
	case planned.Action != result.Install && len(w.history) == 0:
		return skip(result.Skipped, "the install did not render")
	case planned.Action == result.Test && !semantics.RunsTests():
		return skip(result.Unsupported, "this engine runs no test hooks")
	}
	for _, during := range planned.During {
		if during.Action == result.Apply {
			w.act(during.Step)
		}
	}
	before := w.latest()
	s.sources, s.earlierSources = before.sources, before.sources
	s.prediction = facts.Prediction{
		Step: facts.Of(facts.Evidence{
			Action: planned.Action, Order: semantics.Order, Manifest: before.objects, Namespace: w.namespace, Supplied: w.supplied,
			Placed: w.script.Namespace != "", StandIn: w.script.StandIn, Unready: w.script.Unready, Timeout: planned.Timeout.Seconds(),
			HandOver: handover.Of(w.script, w.engine, index, w.namespace, w.cluster), Interruption: interruption,
			PodSecurity: w.script.PodSecurityIn(w.namespace), Retires: planned.Retires,
		}),
		Semantics: semantics, Kubernetes: w.cluster.Kubernetes, Leftovers: w.leftovers, SuppliedBefore: before.supplied,
	}
	if planned.Planned {
		s.Plan = &result.Plan{From: before.version}
	}
	if s.asks = !lifecycle.Deploys(planned.Action) || w.deploy(&s, planned, id); s.asks {
		s.prediction.UntouchedCRDs = s.prediction.Untouched(w.crds)
		w.leftovers, w.crds = w.leftAfter(s.prediction), s.prediction.CRDs()
	}
	if planned.Action == result.Uninstall {
		w.history = nil
	}
	w.forgetDeletedCRDs()
	return s
}

// deploy adds a revision, unless the engine would do nothing or the chart does not render.
func (w *walk) deploy(s *step, planned script.Step, id engine.ID) bool {
	p, before := &s.prediction, w.latest()
	next := revision{release: w.script.ReleaseOf(planned, w.namespace), engine: id, supplied: w.supplied}
	next.version = next.release.Chart.Version
	if planned.Action == result.Install {
		w.history, before = nil, revision{}
	}
	next.release.Revision = before.release.Revision + 1
	if p.HandOver != nil && p.HandOver.Installs {
		next.release.Revision = 1
	}
	if before.storedFromClient && p.Semantics.KeepsApplyMethod {
		p.Semantics.ServerSideApply = false
	}
	next.storedFromClient = p.Semantics.StoresRelease && !p.Semantics.ServerSideApply
	if earlier := before.release.Chart; earlier != nil {
		if planned.Planned && earlier.Digest != next.release.Chart.Digest {
			s.Plan.Subcharts = subchartChanges(earlier, next.release.Chart)
		}
		sameValues := before.release.Values.String() == next.release.Values.String()
		if p.Semantics.SkipsUnchanged && sameValues && id.Equal(before.engine) && isSameVersion(p.Semantics, earlier, next.release.Chart) {
			s.Message = "this engine does nothing while the chart's version and the values stay the same"
			// What has changed beside the release may still harm it.
			if p.Action, p.Previous, p.HandEdits = result.Redeploy, before.objects, w.edits; planned.Planned {
				s.Plan.To = next.version
			}
			return planned.Planned
		}
		p.SameChart, p.Previous = sameValues && earlier.SameButVersion(next.release.Chart), before.objects
	}
	if planned.Action == result.Rollback && p.Semantics.RollsBack() && len(w.history) > 1 {
		stored := w.history[len(w.history)-2]
		next.objects, next.sources = stored.objects, stored.sources
	} else if !w.render(s, &next) {
		return false
	}
	p.Manifest, s.sources = next.objects, next.sources
	if s.Plan != nil {
		s.Plan.To = next.version
	}
	if w.live != nil {
		w.meetLive(p)
	}
	w.history, p.HandEdits, w.edits = append(w.history, next), w.edits, nil
	return true
}

// isSameVersion goes by the content too for an engine that puts the chart's digest in its version.
func isSameVersion(semantics lifecycle.Semantics, a, b *chart.Chart) bool {
	return a.Version == b.Version && (!semantics.AddsBuildMetadata || a.Digest == b.Digest)
}

// act follows a step that no engine takes, as far as it adds, changes or removes objects.
func (w *walk) act(planned script.Step) {
	switch planned.Action {
	case result.Patch, result.Scale:
		w.edits = append(w.edits, facts.HandEdit{Object: planned.Object, Patch: planned.Patch, Manager: kube.Manager})
	case result.Delete:
		w.edits = append(w.edits, facts.HandEdit{Object: planned.Object})
		named := func(o manifest.Object) bool { return o.Ref == manifest.Short(planned.Object) }
		w.supplied, w.leftovers = slices.DeleteFunc(slices.Clone(w.supplied), named), slices.DeleteFunc(slices.Clone(w.leftovers), named)
		w.forgetDeletedCRDs()
	case result.Apply:
		var objects manifest.Manifest
		if planned.Chart != nil {
			// A prerequisite that does not render supplies nothing. A run says why.
			objects, _ = render.New(w.script.ReleaseOf(planned, w.namespace), w.cluster).Draw(0)
		}
		objects = slices.Concat(objects, planned.Objects)
		w.kinds.Learn(objects)
		for i, object := range objects {
			if planned.Namespace != "" && object.Body.GetNamespace() == "" {
				objects[i].Body = object.Body.DeepCopy()
				objects[i].Body.SetNamespace(planned.Namespace)
			}
		}
		w.supplied = slices.Concat(w.without(w.supplied, objects), objects)
		// Helm 3, which installs a release, leaves a CRD that the cluster has.
		overwriting := lists.Filter(objects, func(o manifest.Object) bool { return !o.FromCRDs || planned.Name == "" })
		w.crds = slices.Concat(overwriting, w.crds, objects).CRDs()
	}
}

func (w *walk) forgetDeletedCRDs() {
	standing := slices.Concat(w.supplied.CRDs(), w.leftovers.CRDs(), w.latest().objects.CRDs()).ByRef()
	w.crds = lists.Filter(w.crds, func(crd manifest.Object) bool { return standing[crd.Ref].Ref != "" })
}

// leftAfter is what a step leaves in the cluster beside the release's own objects.
func (w *walk) leftAfter(p facts.Prediction) manifest.Manifest {
	ran := p.Where(func(o manifest.Object) bool { return p.Order.Phase(o, p.Action) != lifecycle.Never })
	lasts := func(o manifest.Object) bool { return !p.Order.IsHook(o) && outlives(o, p) }
	kept := lists.Filter(p.Previous, lasts)
	if p.Action == result.Uninstall {
		kept = p.Where(lasts)
	} else if len(kept) > 0 {
		kept = w.without(kept, p.Where(func(o manifest.Object) bool { return !p.Order.IsHook(o) }))
	}
	hooks := lists.Filter(ran, func(o manifest.Object) bool { return p.Order.IsHook(o) && !p.Order.DeletedOnSuccess(o) })
	return slices.Concat(w.without(slices.Concat(w.leftovers, kept), ran), hooks)
}

// outlives reports whether an object stays once the release no longer has it.
func outlives(o manifest.Object, p facts.Prediction) bool {
	return !p.Semantics.Prunes && p.Action != result.Uninstall ||
		o.Keep && !p.Semantics.PrunesKept ||
		o.FromCRDs && p.Semantics.CRDs != lifecycle.ManageCRDs
}

// without leaves out the objects that are among the others.
func (w *walk) without(objects, others manifest.Manifest) manifest.Manifest {
	if len(objects) == 0 {
		return nil
	}
	known := make(map[manifest.Identity]bool, len(others))
	for _, other := range others {
		known[w.kinds.Identity(other, w.namespace)] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return known[w.kinds.Identity(o, w.namespace)] })
}

func subchartChanges(earlier, next *chart.Chart) (changes []result.SubchartChange) {
	for _, sub := range next.Members() {
		before, wasThere := lists.First(earlier.Members(), func(other chart.Member) bool { return slices.Equal(other.Keys, sub.Keys) })
		if len(sub.Keys) == 1 && wasThere && before.Version != sub.Version {
			changes = append(changes, result.SubchartChange{Name: sub.Keys[0], From: before.Version, To: sub.Version})
		}
	}
	return changes
}
