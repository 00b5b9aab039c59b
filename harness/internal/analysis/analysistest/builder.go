// Package analysistest builds the evidence of a step from a few objects, so that a rule's test reads as its definition.
package analysistest

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Builder adds events one second apart. A test may set any field of the evidence itself.
type Builder struct {
	facts.Evidence
	t testing.TB
}

// Step starts a step of an engine with Helm's order, whose chart renders the given YAML. Nothing exists yet.
func Step(t testing.TB, action result.Action, rendered string) *Builder {
	b := &Builder{t: t}
	b.Evidence = facts.Evidence{Action: action, Order: lifecycle.HelmOrder(), Manifest: b.parse(rendered), Timeout: 300}
	return b
}

func (b *Builder) parse(rendered string) manifest.Manifest {
	b.t.Helper()
	objects, err := manifest.Parse(rendered, "chart/templates/all.yaml")
	if err != nil {
		b.t.Fatal(err)
	}
	return objects
}

// UnderArgoCD gives the engine the order of Argo CD.
func (b *Builder) UnderArgoCD() *Builder {
	b.Order = lifecycle.SyncOrder()
	return b
}

// Previously installs an earlier chart in an earlier step. Call it before any event.
func (b *Builder) Previously(rendered string) *Builder {
	current := b.Manifest
	b.Manifest = b.parse(rendered)
	b.Deployed()
	b.Previous, b.Manifest, b.Earlier, b.Events, b.Began = b.Manifest, current, b.Events, nil, b.Now
	return b
}

// Event adds any event, with its time and its object's owner.
func (b *Builder) Event(event timeline.Event) *Builder {
	b.Now++
	live, _ := b.Live.Find(event.Object)
	event.Seconds, event.Owner, event.Hook = b.Now, live.Owner, live.Hook
	b.Events = append(b.Events, event)
	return b
}

// Deployed creates every ordinary object of the chart.
func (b *Builder) Deployed() *Builder { return b.Created(facts.Of(b.Evidence).Ordinary().Refs()...) }

// Created has the engine create objects. A workload has one pod, which is ready, and a Job has not ended.
func (b *Builder) Created(refs ...timeline.Ref) *Builder {
	for _, ref := range refs {
		rendered, _ := b.Manifest.Find(ref)
		live := state.Object{Ref: ref, Hook: rules.HookOf(rendered)}
		if manifest.IsWorkload(ref) {
			live.Workload = &state.Workload{Desired: 1, Ready: 1}
		} else if ref.Kind() == "Job" {
			live.Job = &state.Job{}
		}
		b.remove(ref)
		b.Live = append(b.Live, live)
		b.Event(timeline.Event{Object: ref, Verb: timeline.Created, Manager: "helm"})
	}
	return b
}

// UnreadyPod gives a workload or a Job a pod, Pod/NAME-1, that is not ready.
func (b *Builder) UnreadyPod(owner timeline.Ref, containers ...state.Container) *Builder {
	ref := timeline.NewRef("Pod", owner.Name()+"-1")
	rendered, _ := b.Manifest.Find(owner)
	b.Live = append(b.Live, state.Object{Ref: ref, Owner: owner, Pod: &state.Pod{RunsOnce: manifest.RunsToEnd(owner), Needs: rendered.Needs, Containers: containers}})
	if live, _ := b.Live.Find(owner); live.Workload != nil {
		live.Workload.Ready = 0
	}
	b.Event(timeline.Event{Object: ref, Verb: timeline.Created})
	for _, container := range containers {
		if container.HasStarted() {
			b.Event(timeline.Event{Object: ref, Verb: timeline.Started, Container: container.Name})
		}
		if container.Blocked != "" {
			b.Event(timeline.Event{Object: ref, Verb: timeline.Waiting, Container: container.Name, Reason: container.Blocked, Message: container.Message})
		}
	}
	return b
}

// Warned adds a warning event of Kubernetes. The container may be empty.
func (b *Builder) Warned(ref timeline.Ref, container, reason, message string) *Builder {
	return b.Event(timeline.Event{Object: ref, Verb: timeline.Warned, Container: container, Reason: reason, Message: message})
}

// Logged adds the end of a container's log.
func (b *Builder) Logged(pod timeline.Ref, container, log string) *Builder {
	return b.Event(timeline.Event{Object: pod, Verb: timeline.Logged, Container: container, Message: log})
}

// Ended has a Job complete or fail.
func (b *Builder) Ended(job timeline.Ref, how timeline.Verb) *Builder {
	return b.With(job, func(o *state.Object) { o.Job = &state.Job{Ending: how} }).Event(timeline.Event{Object: job, Verb: how})
}

// Changed has the engine change fields of an object.
func (b *Builder) Changed(ref timeline.Ref, fields ...string) *Builder {
	return b.Event(timeline.Event{Object: ref, Verb: timeline.Changed, Manager: "helm", Fields: fields})
}

// Deleted removes an object.
func (b *Builder) Deleted(ref timeline.Ref) *Builder {
	b.Event(timeline.Event{Object: ref, Verb: timeline.Deleted}).remove(ref)
	return b
}

func (b *Builder) remove(ref timeline.Ref) {
	b.Live = slices.DeleteFunc(b.Live, func(o state.Object) bool { return o.Ref == ref })
}

// With changes a live object, which must exist.
func (b *Builder) With(ref timeline.Ref, change func(*state.Object)) *Builder {
	b.t.Helper()
	at := slices.IndexFunc(b.Live, func(o state.Object) bool { return o.Ref == ref })
	if at < 0 {
		b.t.Fatalf("%s has not been created", ref)
	}
	change(&b.Live[at])
	return b
}

// Claims ends the engine's work, and lets the time-out pass, so that reality is known.
func (b *Builder) Claims(claim result.Claim, message string) *Builder {
	b.Event(timeline.Event{Object: "Release/chart", Verb: timeline.Claimed, Reason: string(claim)})
	b.Claim, b.Message, b.Claimed = claim, message, b.Now
	b.Now += b.Timeout + facts.Settle
	return b
}

// Findings gives the step's findings that have one of the IDs, or all if none is given.
func (b *Builder) Findings(ids ...string) []result.Finding {
	b.t.Helper()
	return only(b.t, analysis.Findings(facts.Of(b.Evidence)), ids)
}
