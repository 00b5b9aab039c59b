package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// healthInterval is how often a waiting step makes sure that its engine is still there.
const healthInterval = 5 * time.Second

type answer struct {
	outcome engine.Outcome
	err     error
}

// request asks for the step's release by the given action.
func (s *stepRunner) request(action result.Action) engine.Request {
	return engine.Request{Action: action, Release: s.Script.ReleaseOf(s.step, s.Namespace), Timeout: s.step.Timeout}
}

// claim runs the engine until it answers, or the analysis finds it stuck. An engine that reaches the gate is killed, and that is engine.ErrKilled.
func (s *stepRunner) claim(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	release := s.release
	if err := release.Begin(request.Action); err != nil {
		return engine.Outcome{}, err
	}
	working, end := context.WithCancelCause(ctx)
	defer end(nil)
	answered, timeIsUp := make(chan answer, 1), make(chan struct{})
	request.TimeIsUp = func() {
		close(timeIsUp)
		<-working.Done()
	}
	go func() {
		outcome, err := release.Do(working, request)
		answered <- answer{outcome, err}
	}()

	got, endedBy, err := s.watchEngine(ctx, answered, timeIsUp)
	var cause error
	if got == nil {
		if err == nil && s.atGate() {
			cause = engine.ErrKilled
		} else if err == nil {
			err = s.snapshot(ctx)
		}
		end(cause)
		got = awaitEnd(ctx, answered)
	}
	switch {
	case ctx.Err() != nil:
		return engine.Outcome{}, context.Cause(ctx)
	case err != nil:
		return engine.Outcome{}, err
	case got.err != nil || got.outcome.Unsupported != "":
		return got.outcome, got.err
	case cause != nil:
		return got.outcome, cause
	case got.outcome.Claim != result.Stuck:
		endedBy = "" // it finished just as it was being ended
	}
	if got.outcome.Claim != result.Succeeded {
		if err := cmp.Or(s.checkHealth(ctx), s.lostRace(got.outcome)); err != nil {
			return engine.Outcome{}, err
		}
	}
	return got.outcome, s.noteClaim(ctx, got.outcome, endedBy)
}

// awaitEnd waits for an engine that has been told to end. After an interrupt it soon gives up, with nil, and leaves the rest to clean-up.
func awaitEnd(ctx context.Context, answered <-chan answer) *answer {
	const afterInterrupt = 5 * time.Second
	select {
	case got := <-answered:
		return &got
	case <-ctx.Done():
	}
	select {
	case got := <-answered:
		return &got
	case <-time.After(afterInterrupt):
		return nil
	}
}

// mayEndEarly is false where the engine would go on waiting, and either a further step or the cluster's owner needs it free.
func (s *stepRunner) mayEndEarly() bool {
	traits := s.engine(s.holder).Traits()
	isLast := s.Script.Halts && s.step.Action != result.Test && !s.step.Earlier || s.index == len(s.Script.Steps)-1
	return !traits.WaitsOut || isLast && traits.AtOnce == 0
}

// watchEngine returns the engine's answer, or else the ground on which to end it.
func (s *stepRunner) watchEngine(ctx context.Context, answered <-chan answer, timeIsUp <-chan struct{}) (*answer, result.StuckBy, error) {
	for {
		select {
		case got := <-answered:
			return &got, "", nil
		case <-timeIsUp:
			return nil, result.Timeout, s.refreshManifest(ctx)
		case <-ctx.Done():
			return nil, "", context.Cause(ctx)
		case <-time.After(tick):
		}
		if time.Since(s.lastHealthCheck) > healthInterval {
			s.lastHealthCheck = time.Now()
			if err := s.checkHealth(ctx); err != nil {
				return nil, "", err
			}
		}
		if err := s.watch(ctx); err != nil {
			return nil, "", err
		}
		if err := s.actDuring(ctx); err != nil {
			return nil, "", err
		}
		// An engine has its manifest before it writes anything. A deletion that a finalizer holds up is no event yet.
		if len(s.evidence.Events) > 0 || slices.ContainsFunc(s.evidence.Live, func(o state.Object) bool { return o.Terminating && o.Pod == nil }) {
			if err := s.fetchManifest(ctx); err != nil {
				return nil, "", err
			}
		}
		if s.atGate() {
			return nil, "", nil
		}
		if !s.mayEndEarly() || !s.hasManifest {
			continue
		}
		if stuckBy, err := decide(ctx, s, analysis.Stuck); stuckBy != "" || err != nil {
			return nil, stuckBy, err
		}
	}
}

// fetchManifest puts the engine's manifest in the place of our rendering, once it has one.
func (s *stepRunner) fetchManifest(ctx context.Context) error {
	if s.hasManifest {
		return nil
	}
	theirs, err := s.release.Manifest(ctx)
	if theirs == nil || err != nil {
		return err
	}
	if theirs = s.names.Qualify(theirs); s.gated {
		theirs = slices.DeleteFunc(slices.Clone(theirs), func(o manifest.Object) bool { return o.Ref == gateRef })
	}
	s.evidence.Unrendered = s.prerendered[s.index].Beyond(theirs)
	s.evidence.Manifest, s.hasManifest = manifest.Enrich(theirs, s.prerendered[s.index]), true
	return s.recorder.Expect(ctx, theirs)
}

// refreshManifest asks for the manifest again: by now the engine may have generated names, or rolled the release back.
func (s *stepRunner) refreshManifest(ctx context.Context) error {
	s.hasManifest = !lifecycle.Deploys(s.evidence.Action)
	if err := s.fetchManifest(ctx); err != nil {
		return err
	}
	return s.catchUp(ctx)
}

// noteClaim takes the ground on which we ended the step, if we did.
func (s *stepRunner) noteClaim(ctx context.Context, outcome engine.Outcome, endedBy result.StuckBy) error {
	e := &s.evidence
	e.Claim, e.StuckBy, e.Message, e.Warnings = outcome.Claim, endedBy, outcome.Message, outcome.Warnings
	e.Undone, e.Unserved = outcome.Undone, render.Unserved(e.Manifest, s.renderedFor().APIVersions)
	e.UntouchedCRDs = s.suppliedCRDs()
	for _, id := range outcome.OutOfSync {
		e.OutOfSync = append(e.OutOfSync, s.names.Ref(id))
	}
	mark := timeline.Event{Object: timeline.NewRef("Release", s.Script.Release), Verb: timeline.Claimed, Reason: string(outcome.Claim)}
	if endedBy != "" {
		// The step is judged as it stood when it was ended, without what ending it did.
		e.Claimed, mark.Seconds = e.Now, e.Now
		if len(e.Events) > 0 {
			mark.ResourceVersion = e.Events[len(e.Events)-1].ResourceVersion
		}
		e.Events = append(slices.Clip(e.Events), mark)
		s.recorder.Mark(mark)
		return nil
	}
	if outcome.Claim == result.Stuck {
		e.StuckBy = result.Timeout
	}
	e.Claimed = s.recorder.Now()
	if err := s.refreshManifest(ctx); err != nil {
		return err
	}
	s.recorder.Mark(mark)
	return s.look()
}

// suppliedCRDs lists those that earlier steps have applied beside the release, and that the release does not have itself.
func (s *stepRunner) suppliedCRDs() (supplied manifest.Manifest) {
	for i, step := range s.Script.Steps[:s.index] {
		if step.Action == result.Apply {
			supplied = slices.Concat(s.prerendered[i], supplied).CRDs()
		}
	}
	own := s.prerendered[s.index].ByRef()
	return slices.DeleteFunc(supplied, func(crd manifest.Object) bool { return own[crd.Ref].Ref != "" })
}

// lostRace is an error if the engine failed by timing alone, which is no claim about the chart.
func (s *stepRunner) lostRace(outcome engine.Outcome) error {
	if outcome.Claim != result.Failed {
		return nil
	}
	objects := slices.Concat(s.prerendered[s.index], s.evidence.Manifest)
	if engine.LostRace(outcome.Message, objects) || s.outranDiscovery(outcome.Message) {
		return fmt.Errorf("%s lost a race in the cluster, which says nothing about the chart; run it again: %s", s.holder, outcome.Message)
	}
	return nil
}

// outranDiscovery holds if Helm installed the CRDs of crds/, and looked for their kinds before the API server listed them.
func (s *stepRunner) outranDiscovery(message string) bool {
	unmapped := engine.UnmappedKinds(message)
	if len(unmapped) == 0 || !registry.Semantics(s.holder).StoresRelease {
		return false
	}
	installed := slices.DeleteFunc(slices.Clone(s.prerendered[s.index]), func(o manifest.Object) bool { return !o.FromCRDs }).APIVersions()
	served, err := s.Cluster.Client.APIVersions()
	isLacking := func(kind string) bool { return !slices.Contains(installed, kind) || !slices.Contains(served, kind) }
	return err == nil && !slices.ContainsFunc(unmapped, isLacking)
}
