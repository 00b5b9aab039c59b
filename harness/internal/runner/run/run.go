// Package run takes one script through one engine, in a namespace of its own, and gathers the evidence of each step.
package run

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Run is one script on one engine. Call Prerender and Execute once each, and Close until it succeeds.
type Run struct {
	Cluster kube.ClusterInfo
	Script  *script.Script
	Engine  engine.Engine
	// EngineID is the engine with its options.
	EngineID engine.ID
	// Others holds the rest of Script.Engines, by name.
	Others map[string]engine.Engine
	// Helm installs the releases that this one needs.
	Helm engine.Engine
	// Admission, if set, changes the run's pods.
	Admission *admission.Webhook
	// Nodes is nil on the user's cluster. Without it, no request is sent and no volume is marked.
	Nodes Nodes
	// Patient waits out every time-out.
	Patient bool
	// Records keeps the live objects of each step, for Recording.
	Records bool
	// Rechecks says, by step, how long after a release has become healthy to look at it again.
	Rechecks map[int]time.Duration
	// Inspect says, by step, which live objects to read at its end.
	Inspect map[int][]timeline.Ref
	// EngineAlone marks the steps in which seatrial is not to make up for an action that the engine lacks.
	EngineAlone map[int]bool
	// Tell is told what the run is waiting for, again and again.
	Tell func(doing string)
	// Warn, if set, is told the likely cause of a wait that will go on until its time-out, once a step.
	Warn func(text string)
	// Note is told what the run may leave, before it writes anything.
	Note func(Inventory) error
	// Snapshot, if set, is called while the cluster still shows a step that went wrong, once for each.
	Snapshot func(ctx context.Context, step int) error

	Namespace string
	Footprint Footprint
	// Steps holds those that Execute took to their end, or left out.
	Steps []Step

	// id is unique in the cluster. It is the namespace's name too, unless that is fixed.
	id         string
	namespaces []string
	names      *manifest.Names
	inventory  Inventory
	secrets    redact.Redactor
	learned    sync.Once
	recorder   *observe.Recorder
	// release is that of holder, the engine which has the release now.
	release engine.Release
	holder  engine.ID
	// prerendered holds our own rendering for each step, and appliedDuring what is applied during any.
	prerendered   []manifest.Manifest
	appliedDuring manifest.Manifest
	// opaque marks a chart that only a cluster can render, so that nothing is known beforehand of what it creates.
	opaque bool
	// current is the engine's latest manifest, and removed marks one that it has uninstalled.
	current manifest.Manifest
	removed bool
	traffic traffic
	// marks are those that the volumes hold now, and marksBefore those that they held before the latest deployment.
	marks, marksBefore marks
	// startHealth is what health gave when the run began.
	startHealth string
	// snapshots counts the steps up to the last that Snapshot was called for.
	snapshots int
}

// Step is what came of one step.
type Step struct {
	// Skipped says why it was left out.
	Skipped  string
	Outcome  engine.Outcome
	Evidence facts.Evidence
	// Stored are the objects that Evidence.Live describes, if the run Records. They hold Secrets' values.
	Stored []observe.Stored
	// Tries holds the events of the tries before the one that Evidence is of, and Began is when the first began.
	Tries timeline.Timeline
	Began float64
	// Inspected holds Secrets' values, if they were asked for.
	Inspected manifest.Manifest
	// Misses are those of the step's own actions, such as an exec whose command fails.
	Misses []result.Miss
	// Note says what seatrial did in the engine's place.
	Note string
}

// Timeline is the events of all its tries.
func (s Step) Timeline() timeline.Timeline {
	if len(s.Tries) == 0 {
		return s.Evidence.Events
	}
	return slices.Concat(s.Tries, s.Evidence.Events)
}

// ID is unique in the cluster, after Prerender.
func (r *Run) ID() string { return r.id }

// Execute takes the steps in turn, after Prerender. An error is a fault of the harness or its surroundings, in the step after the last of Steps.
func (r *Run) Execute(ctx context.Context) (err error) {
	r.redactProgress()
	if err := r.setUp(ctx); err != nil {
		return err
	}
	scope := observe.Scope{Namespaces: r.namespaces, PreExisting: r.inventory.preExisting(), Names: r.names, KeepsBodies: r.Records}
	if r.recorder, err = observe.Start(ctx, r.Cluster.Client, scope, &r.secrets); err != nil {
		return err
	}
	defer r.recorder.Stop()
	if err := r.recorder.Expect(ctx, r.everyObject()); err != nil {
		return err
	}

	r.holder = r.Script.FirstEngine(r.EngineID)
	r.release = r.open(r.holder)
	defer r.traffic.stop()
	for len(r.Steps) < len(r.Script.Steps) { // steer may add some
		step := Step{Skipped: r.Script.Steps[len(r.Steps)].Skipped}
		if step.Skipped == "" {
			if step, err = r.take(ctx, len(r.Steps)); err == nil {
				err = r.steer(ctx, step)
			}
			if err != nil {
				return err
			}
		}
		if r.Steps = append(r.Steps, step); !r.countsRequests(len(r.Steps)) {
			r.traffic.stop()
		}
	}
	return nil
}

func (r *Run) setUp(ctx context.Context) (err error) {
	if r.startHealth, err = r.health(ctx); err != nil {
		return err
	}
	if r.inventory, err = r.preflight(ctx); err != nil {
		return err
	}
	if err := r.Note(r.inventory); err != nil {
		return err
	}
	if err := r.raisePodSecurity(ctx); err != nil {
		return err
	}
	if err := r.createNamespaces(ctx); err != nil || r.Admission == nil {
		return err
	}
	mode := admission.LocalImages
	if r.Script.StandIn {
		mode = admission.StandIn
	}
	return r.Admission.Cover(ctx, r.id, mode, r.namespaces)
}

// Close stops the engine's work on the release, and starts to delete what the run made.
func (r *Run) Close(ctx context.Context) error {
	var errs []error
	if r.release != nil {
		errs = append(errs, r.release.Close(ctx))
	}
	errs = append(errs, r.inventory.Clear(ctx, r.Cluster.Client))
	if r.Admission != nil {
		errs = append(errs, admission.Uncover(ctx, r.Cluster.Client, r.id))
	}
	if r.Footprint.HasCRDs() {
		r.Cluster.Client.ForgetKinds()
	}
	return errors.Join(errs...)
}
