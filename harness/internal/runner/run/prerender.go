package run

import (
	"cmp"
	"context"
	"slices"

	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

// Prerender is PrerenderUntil for a script that has been through it before.
func (r *Run) Prerender() { _ = r.PrerenderUntil(context.Background()) }

// PrerenderUntil renders every step with no cluster, and sets Namespace and Footprint.
// After an error, no engine may have the charts: Helm itself has no limits, and reads whatever a schema names.
func (r *Run) PrerenderUntil(ctx context.Context) (halt error) {
	r.id = idFor(r.Script.Name, r.EngineID.String())
	r.Namespace = cmp.Or(r.Script.Namespace, r.id)
	render := func(step script.Step) (manifest.Manifest, error) {
		if halt != nil {
			return nil, halt
		}
		objects, err := r.renderUntil(ctx, step)
		if chart.Halts(err) {
			halt = err
		}
		return objects, err
	}
	for _, step := range r.Script.Steps {
		// A release's chart that does not render here may need lookup. It is the engine's to refuse.
		objects, err := render(step)
		r.prerendered, r.opaque = append(r.prerendered, objects), r.opaque || err != nil
		for _, during := range step.During {
			objects, _ := render(during.Step)
			r.appliedDuring = append(r.appliedDuring, objects...)
		}
	}
	r.nameObjects()
	r.LearnSecrets(r.everyObject())
	r.namespaces = r.namedNamespaces()
	r.Footprint = r.footprint()
	return halt
}

func (r *Run) render(step script.Step) (manifest.Manifest, error) {
	return r.renderUntil(context.Background(), step)
}

func (r *Run) renderUntil(ctx context.Context, step script.Step) (objects manifest.Manifest, err error) {
	if step.Chart != nil && step.Skipped == "" && lifecycle.Deploys(step.Action) {
		release, cluster := r.Script.ReleaseOf(step, r.Namespace), r.capabilities()
		cluster = registry.Sees(step.EngineOr(r.EngineID), step.Settings, cluster)
		cluster.Interrupt = ctx.Done()
		if err := release.CheckSchema(cluster); chart.Halts(err) {
			return nil, err
		}
		objects, err = release.Prerender(cluster)
		objects = r.adjusted(step, objects)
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
	}
	// What a pod needs goes first: a pod that comes sooner is retried only after a back-off.
	rank := func(o manifest.Object) uint { return uint(slices.Index(releaseutil.InstallOrder, o.Ref.Kind())) } // other kinds wrap round to last
	slices.SortStableFunc(objects, func(a, b manifest.Object) int { return cmp.Compare(rank(a), rank(b)) })
	return objects, err
}

// adjusted follows the user's own settings, whose post-renderers may name other images. A mistake in them is the engine's to refuse.
func (r *Run) adjusted(step script.Step, objects manifest.Manifest) manifest.Manifest {
	id := step.EngineOr(r.EngineID)
	definition, _ := registry.Find(id)
	if definition.Adjust == nil || len(step.Settings.HelmRelease)+len(step.Settings.Application) == 0 {
		return objects
	}
	if adjusted, err := definition.Adjust(id, r.Script.ReleaseOf(step, r.Namespace), objects); err == nil {
		return adjusted
	}
	return objects
}

func (r *Run) capabilities() chart.Capabilities {
	return chart.Capabilities{Kubernetes: r.Cluster.Kubernetes, APIVersions: r.apiVersions()}
}

// apiVersions are the cluster's, and those that the steps rendered so far define.
func (r *Run) apiVersions() []string {
	return slices.Concat(r.Cluster.APIVersions, r.everyObject().APIVersions())
}

// unserved lists the custom resources whose CRD neither the cluster nor the run has.
func (r *Run) unserved(objects manifest.Manifest) (missing []state.Unserved) {
	var served []string
	for _, object := range objects {
		kind := object.Body.GroupVersionKind()
		if !manifest.IsCustomGroup(kind.Group) {
			continue
		}
		if served == nil {
			served = r.apiVersions()
		}
		if apiVersion := kind.GroupVersion().String(); !slices.Contains(served, apiVersion+"/"+kind.Kind) {
			missing = append(missing, state.Unserved{Object: object.Ref, APIVersion: apiVersion})
		}
	}
	return missing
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
