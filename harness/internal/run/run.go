// Package run takes one plan through one engine, in a namespace of its own, and gathers the evidence of each step.
package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/judge"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/plan"
	"github.com/seatrial/seatrial/harness/internal/record"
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

	// Study sets Namespace. Steps holds those that Execute took to their end.
	Namespace string
	Steps     []Step
	// Redact removes the run's Secret values from a text. Evidence and errors are raw.
	Redact func(string) string

	release  engine.Release
	recorder *record.Recorder
	// studies holds our own rendering for each step, and current the engine's latest manifest.
	studies []manifest.Manifest
	current manifest.Manifest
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
		// A chart that does not render here may need lookup. It is the engine's to refuse.
		objects, _ := step.Chart.Study(step.Values, chart.Release{
			Name: r.releaseName(), Namespace: r.Namespace, Revision: step.Revision,
			Kubernetes: r.Cluster.Kubernetes, APIVersions: r.Cluster.APIVersions,
		})
		r.studies = append(r.studies, objects)
	}
	return r.footprint()
}

func (r *Run) releaseName() string { return label(r.Plan.Steps[0].Chart.Name, 53) }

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
