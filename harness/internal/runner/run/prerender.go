package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
)

// Prerender renders every step with no cluster, and sets Namespace and Footprint.
// After an error, no engine may have the charts: Helm itself has no limits, and reads whatever a schema names.
func (r *Run) Prerender(ctx context.Context) (halt error) {
	r.id = idFor(r.Script.Name, r.EngineID.String())
	r.Namespace = cmp.Or(r.Script.Namespace, r.id)
	renderStep := func(step script.Step) (manifest.Manifest, error) {
		if halt != nil {
			return nil, halt
		}
		objects, err := r.render(ctx, step)
		if chart.Halts(err) {
			halt = err
		}
		return objects, err
	}
	for _, step := range r.Script.Steps {
		// A release's chart that does not render here may need lookup. It is the engine's to refuse.
		objects, err := renderStep(step)
		r.prerendered, r.opaque = append(r.prerendered, objects), r.opaque || err != nil
		for _, during := range step.During {
			objects, _ := renderStep(during.Step)
			r.appliedDuring = append(r.appliedDuring, objects...)
		}
	}
	r.nameObjects()
	trial.LearnObjects(&r.secrets, r.everyObject())
	r.namespaces = r.namedNamespaces()
	r.Footprint = r.footprint()
	return halt
}

// renderer has a lookup that finds nothing, so that it renders what a chart creates only if it is missing.
func (r *Run) renderer(step script.Step) render.Renderer {
	release, cluster := r.Script.ReleaseOf(step, r.Namespace), r.renderedFor()
	if step.Action == result.Apply {
		return render.New(release, cluster)
	}
	return registry.Renderer(step.EngineOr(r.EngineID), release, cluster)
}

// renderedFor serves the cluster's APIs, and those that the steps rendered so far define.
func (r *Run) renderedFor() render.Cluster {
	return render.For(r.Cluster.Kubernetes, slices.Concat(r.Cluster.APIVersions, r.everyObject().APIVersions())...)
}

// render includes what Helm would render and the step's engine does not, so that it is missed.
func (r *Run) render(ctx context.Context, step script.Step) (objects manifest.Manifest, err error) {
	if step.Chart != nil && step.Skipped == "" && lifecycle.Deploys(step.Action) {
		renderer := r.renderer(step)
		renderer.Cluster.Interrupt = ctx.Done()
		if err := renderer.CheckSchema(); chart.Halts(err) {
			return nil, err
		}
		var rendering render.Rendering
		rendering, err = renderer.Render(0)
		objects = slices.Concat(rendering.Own.Objects, rendering.Unrendered.Objects)
	}
	if step.Action != result.Apply {
		return objects, err
	}
	objects = slices.Concat(objects, step.Objects)
	for i := range objects {
		if objects[i].ArgoHooks = nil; step.Name == "" {
			objects[i].HelmHooks = nil
		}
		if step.Namespace != "" && objects[i].Body.GetNamespace() == "" {
			objects[i].Body = objects[i].Body.DeepCopy()
			objects[i].Body.SetNamespace(step.Namespace)
		}
		objects[i].Body = r.keepingPodSecurity(objects[i])
	}
	// What a pod needs goes first: a pod that comes sooner is retried only after a back-off.
	slices.SortStableFunc(objects, lifecycle.ByKind)
	return objects, err
}

// everyObject lists what any step renders or applies.
func (r *Run) everyObject() manifest.Manifest {
	return slices.Concat(append(slices.Clone(r.prerendered), r.appliedDuring, r.current)...)
}

// Images lists those of Pods, with repeats.
func (r *Run) Images() (named []string) {
	for _, object := range r.Pods() {
		named = append(named, object.Images()...)
	}
	return named
}

// Pods lists the objects whose images the run needs. There are none under a stand-in.
func (r *Run) Pods() manifest.Manifest {
	tests := slices.ContainsFunc(r.Script.Steps, func(step script.Step) bool { return step.Action == result.Test && step.Skipped == "" })
	return slices.DeleteFunc(r.everyObject(), func(o manifest.Object) bool {
		return r.Script.StandIn || len(o.Images()) == 0 || !tests && o.IsTest()
	})
}

// OnlyEarlierNeeds reports whether an image is named by the chart to upgrade from, and not by the one under test.
func (r *Run) OnlyEarlierNeeds(image string) bool {
	var earlier, later bool
	for i, step := range r.Script.Steps {
		named := slices.ContainsFunc(r.prerendered[i], func(o manifest.Object) bool { return slices.Contains(o.Images(), image) })
		earlier = earlier || named && step.Earlier
		later = later || named && !step.Earlier && step.Action != result.Rollback
	}
	return earlier && !later
}
