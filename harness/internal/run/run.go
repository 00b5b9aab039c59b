// Package run takes one plan through one engine, in a namespace of its own, and gathers the evidence of each step.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/judge"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/plan"
	"github.com/seatrial/seatrial/harness/internal/record"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Cluster is where runs take place.
type Cluster struct {
	Client      *kube.Client
	Kubernetes  string
	APIVersions []string
}

// Run is one plan on one engine. Call Study, Execute and Close, once each.
type Run struct {
	Cluster Cluster
	Plan    *plan.Plan
	Engine  engine.Engine
	// EngineName is the engine's name with its options.
	EngineName string
	// Patient waits out every time-out.
	Patient bool
	// Rechecks says, by step, how long after a release has become healthy to look at it again.
	Rechecks map[int]time.Duration

	// Study sets Namespace. Steps holds those that Execute took to their end.
	Namespace string
	Steps     []Step
	// Redact removes the run's Secret values from a text. Evidence and errors are raw.
	Redact func(string) string

	release  engine.Release
	recorder *record.Recorder
	// studies holds our own rendering for each step, and unrendered why it has none.
	studies    []manifest.Manifest
	unrendered []error
	// current is the engine's latest manifest, and removed marks one that it has uninstalled.
	current manifest.Manifest
	removed bool
	pulse   string
	// strangers says, of each cluster-scoped object of the chart, whether it was there before the run.
	strangers map[timeline.Ref]bool
}

// Step is what came of one step.
type Step struct {
	Outcome  engine.Outcome
	Evidence judge.Evidence
}

// Study renders every step with no cluster, and lists the objects that cannot be shared with another run.
func (r *Run) Study() Footprint {
	r.Namespace, r.Redact = namespaceFor(r.Plan.Name, r.EngineName), func(text string) string { return text }
	for _, step := range r.Plan.Steps {
		// A release's chart that does not render here may need lookup. It is the engine's to refuse.
		objects, err := r.render(step)
		r.studies, r.unrendered = append(r.studies, objects), append(r.unrendered, err)
	}
	return r.footprint()
}

func (r *Run) render(step plan.Step) (objects manifest.Manifest, err error) {
	if step.Chart != nil {
		objects, err = step.Chart.Study(step.Values, chart.Release{
			Name: r.releaseName(), Namespace: r.Namespace, Revision: step.Revision,
			Kubernetes: r.Cluster.Kubernetes, APIVersions: r.Cluster.APIVersions,
		})
	}
	if step.Action != result.Apply {
		return objects, err
	}
	objects = slices.Concat(objects, step.Objects)
	for i := range objects {
		objects[i].HelmHooks, objects[i].ArgoHooks = nil, nil
	}
	// What a pod needs goes first: a pod that comes sooner is retried only after a back-off.
	rank := func(o manifest.Object) uint { return uint(slices.Index(releaseutil.InstallOrder, o.Ref.Kind())) } // other kinds wrap round to last
	slices.SortStableFunc(objects, func(a, b manifest.Object) int { return cmp.Compare(rank(a), rank(b)) })
	return objects, err
}

// everyObject lists what any step renders or applies.
func (r *Run) everyObject() manifest.Manifest {
	return slices.Concat(append(slices.Clone(r.studies), r.current)...)
}

// Images lists those that the run's pods name.
func (r *Run) Images() []string {
	var named []string
	for _, object := range r.everyObject() {
		named = append(named, object.Images()...)
	}
	return named
}

func (r *Run) releaseName() string { return label(r.Plan.ChartName(), 53) }

// Execute takes the steps in turn, after Study. An error is a fault of the harness or its surroundings, in the step after the last of Steps.
func (r *Run) Execute(ctx context.Context) (err error) {
	if r.pulse, err = r.Engine.Pulse(ctx); err != nil {
		return err
	}
	if err := r.noteStrangers(ctx); err != nil {
		return err
	}
	if err := r.createNamespace(ctx); err != nil {
		return err
	}
	if r.recorder, err = record.Start(ctx, r.Cluster.Client, r.Namespace); err != nil {
		return err
	}
	defer r.recorder.Stop()
	r.Redact = r.recorder.Secrets.Redact
	for _, objects := range r.studies {
		if err := r.recorder.Expect(ctx, objects); err != nil {
			return err
		}
	}
	_, options := engine.Split(r.EngineName)
	r.release = r.Engine.Open(engine.Target{Name: r.releaseName(), Namespace: r.Namespace, Options: options})
	for i := range r.Plan.Steps {
		step, err := r.take(ctx, i)
		if err != nil {
			return err
		}
		r.Steps = append(r.Steps, step)
	}
	return nil
}

// checkPulse fails if a part of the engine is down, or is not the one that the run began with.
func (r *Run) checkPulse(ctx context.Context) error {
	pulse, err := r.Engine.Pulse(ctx)
	if err == nil && pulse != r.pulse {
		return fmt.Errorf("a pod of %s, or the chart server, restarted during the run", r.EngineName)
	}
	return err
}

// Close stops the engine's work on the release, and starts to delete what the run made.
func (r *Run) Close(ctx context.Context) error {
	var err error
	if r.release != nil {
		err = r.release.Close(ctx)
	}
	return errors.Join(err, r.deleteNamespace(ctx), r.deleteClusterObjects(ctx))
}
