package recording

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/timeline"
)

// derive sets the Evidence of each step that was judged.
func (r *Recording) derive() error {
	var rendered manifest.Manifest
	var earlier timeline.Timeline
	for i, step := range r.Steps {
		if step.Observed == nil {
			continue
		}
		e, err := step.evidence(r.engineOf(step))
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
		e.Earlier = earlier
		earlier = slices.Concat(earlier, e.Events)
		rendered = slices.Concat(rendered, e.Manifest, e.Unrendered)
		r.Steps[i].Evidence = e
	}

	// An object's reference depends on the objects of every step.
	isClusterScoped := func(kind schema.GroupKind) bool { return slices.Contains(r.ClusterScoped, kind.String()) }
	names := manifest.NewNames(r.Namespace, isClusterScoped, rendered)
	for i, step := range r.Steps {
		e := step.Evidence
		if e == nil {
			continue
		}
		e.Manifest = names.Qualify(e.Manifest)
		e.Previous = names.Qualify(e.Previous)
		e.Unrendered = names.Qualify(e.Unrendered)
		view, err := observe.Describe(step.Observed.Objects, names)
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
		e.Live, e.Drifted = view.Live, e.DriftFrom(view.Fields)
		e.Stored = facts.StoredAmong(lists.Map(step.Observed.Objects, func(o observe.Stored) *unstructured.Unstructured { return o.Body }), names)
	}
	return nil
}

// engineOf is the engine that had the release in a step. The run's own has the version that ran, whatever the default is now.
func (r *Recording) engineOf(step Step) engine.ID {
	if step.Engine != "" {
		return engine.ParseID(step.Engine)
	}
	id := engine.ParseID(r.Engine)
	id.Version = strings.TrimPrefix(r.EngineVersion, "v")
	return id
}

// evidence leaves out what depends on other steps.
func (s Step) evidence(id engine.ID) (*facts.Evidence, error) {
	if !slices.Contains(engine.Families(), id.Family) {
		return nil, fmt.Errorf("unknown engine %q", id.Family)
	}
	o := s.Observed
	current, currentErr := parse(o.Manifest)
	previous, previousErr := parse(o.Previous)
	unrendered, unrenderedErr := parse(o.Unrendered)
	return &facts.Evidence{
		Action:   s.Action,
		Order:    registry.Semantics(id).Order,
		Manifest: current, Previous: previous, Unrendered: unrendered,
		Claim: o.Claim, StuckBy: o.StuckBy, Message: o.Message, Warnings: o.Warnings, Undone: o.Undone, OutOfSync: o.OutOfSync,
		Events: o.Events, Unassigned: o.Unassigned, PodSecurity: o.PodSecurity,
		Edits: o.Edits, Placeholders: o.Placeholders, Unserved: o.Unserved, HandOver: o.HandOver, Interruption: o.Interruption,
		Requests: o.Requests, Volumes: o.Volumes, Reinstalled: o.Reinstalled,
		Began: o.Began, Claimed: o.Claimed, WatchedFrom: o.WatchedFrom, HealthyAt: o.HealthyAt, Now: o.Now,
		StandIn: o.StandIn, Unready: o.Unready, ExternalWriters: o.ExternalWriters,
		Timeout: o.Timeout, Patience: o.Patience, Patient: o.Patient, DefaultPatience: o.DefaultPatience,
	}, errors.Join(currentErr, previousErr, unrenderedErr)
}
