// Package observe watches a run's objects with informers, and turns what it sees into a timeline and a snapshot.
package observe

import (
	"cmp"
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Recorder records a run's namespaces, and the cluster-scoped objects that it is told of.
type Recorder struct {
	// secrets learns from every object that is seen. Views are raw: redact what leaves the process.
	secrets *redact.Redactor

	client *kube.Client
	scope  Scope
	began  time.Time
	logs   *logKeeper

	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu           sync.Mutex
	watches      map[watchKey]*kindWatch
	expected     map[timeline.Ref]bool
	observations []observation
	edits        []edit
	step         int
	// stepBegun marks a step that an edit has begun ahead of NextStep.
	stepBegun bool
	fault     error
	// allocatable is nil until the nodes have been asked.
	allocatable corev1.ResourceList
}

// Scope is what a run may write.
type Scope struct {
	Namespaces []string
	// PreExisting are the objects that those held before the run.
	PreExisting map[types.UID]bool
	Names       *manifest.Names
	// KeepsBodies gives each view its Stored, which costs memory.
	KeepsBodies bool
}

// View is what has been recorded up to a moment.
type View struct {
	// Earlier holds the events of earlier steps, and Events those of the current one.
	Earlier, Events timeline.Timeline
	Live            state.Snapshot
	// Fields is the content of the live objects, Secrets' values too.
	Fields map[timeline.Ref]manifest.Fields
	Edits  []state.Edit
	// Implied is what the statuses of a live release show in the place of warnings. Only Reconstruct sets it.
	Implied facts.Symptoms
	// Stored are the objects that Live describes, if the scope keeps bodies.
	Stored []Stored
	// Now is in seconds from the start of the run.
	Now float64
}

// Start returns once the recorder would miss no write. It leaves out the pre-existing objects, and warnings about them. The caller must Stop it.
func Start(ctx context.Context, client *kube.Client, scope Scope, secrets *redact.Redactor) (*Recorder, error) {
	r := &Recorder{
		client: client, scope: scope, secrets: secrets, began: time.Now(),
		watches: map[watchKey]*kindWatch{}, expected: map[timeline.Ref]bool{},
	}
	r.ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.logs = newLogKeeper(r.ctx, client.Typed.CoreV1())
	if err := r.watch(ctx, coreKinds()); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

// Expect widens the recording to the objects of a manifest. A kind that the cluster lacks is watched once it appears.
func (r *Recorder) Expect(ctx context.Context, objects manifest.Manifest) error {
	var kinds []schema.GroupKind
	r.mu.Lock()
	for _, object := range objects {
		r.expected[object.Ref] = true
		r.secrets.LearnObject(object.Body)
		if kind := object.Body.GroupVersionKind().GroupKind(); kind.Kind != "" {
			kinds = append(kinds, kind)
		}
	}
	r.mu.Unlock()
	return r.watch(ctx, kinds)
}

// Stop ends the recording, and lets go of it.
func (r *Recorder) Stop() {
	r.stop()
	r.workers.Wait()
	r.logs.wait()
	r.observations = nil
}

// Now is the time in seconds from the start of the run.
func (r *Recorder) Now() float64 { return float64(time.Since(r.began).Milliseconds()) / 1000 }

// NextStep makes all that has happened so far belong to earlier steps.
func (r *Recorder) NextStep(ctx context.Context) error {
	err := r.CatchUp(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stepBegun {
		r.step++
	}
	r.stepBegun = false
	return err
}

// Mark puts an event of our own after all that has been seen.
func (r *Recorder) Mark(event timeline.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	mark := observation{seconds: r.Now(), step: r.step, event: &event}
	for _, earlier := range r.observations {
		mark.version = max(mark.version, earlier.version)
	}
	r.observations = append(r.observations, mark)
}

// View fails if the recording has a gap.
func (r *Recorder) View() (View, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	view := derive(r.observations, r.step, r.logs.tail)
	view.Now, view.Edits = r.Now(), fates(r.edits, r.observations, r.step)
	SetAllocatable(view.Live, r.allocatable)
	view.Stored = latestStored(r.observations)
	return view, r.fault
}

func (r *Recorder) see(w *kindWatch, body *unstructured.Unstructured, deleted bool) {
	seen, relevant, err := newObservation(body, r.scope.Names)
	seen.deleted = deleted

	r.mu.Lock()
	defer r.mu.Unlock()
	w.note(body.GetUID(), seen.version, deleted)
	r.fault = cmp.Or(r.fault, err)
	if !relevant || r.scope.PreExisting[seen.uid] && !r.expected[seen.object.Ref] || body.GetNamespace() == "" && !r.expected[seen.object.Ref] {
		return
	}
	seen.seconds, seen.step = r.Now(), r.step
	if r.scope.KeepsBodies && seen.event == nil {
		seen.body = body
	}
	r.observations = append(r.observations, seen)
	r.secrets.LearnObject(body)
	if !deleted {
		r.logs.consider(seen)
	}
}
