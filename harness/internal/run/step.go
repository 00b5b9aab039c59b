package run

import (
	"context"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/judge"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	// tick is how often the judge is asked when nothing happens, since time alone can decide.
	tick = 250 * time.Millisecond
	// pulseInterval is how often a waiting step makes sure that its engine is still there.
	pulseInterval = 5 * time.Second
)

// taking is one step under way.
type taking struct {
	*Run
	index    int
	evidence judge.Evidence
	// hasManifest marks evidence that holds the engine's own manifest, and not our rendering.
	hasManifest bool
	lastPulse   time.Time
}

type answer struct {
	outcome engine.Outcome
	err     error
}

func (r *Run) take(ctx context.Context, index int) (Step, error) {
	if err := r.recorder.NextStep(ctx); err != nil {
		return Step{}, err
	}
	step := r.Plan.Steps[index]
	t := &taking{Run: r, index: index, lastPulse: time.Now(), evidence: judge.Evidence{
		Action: step.Action, Order: r.Engine.Traits().Order, Manifest: r.studies[index], Previous: r.current,
		Began: r.recorder.Now(), Timeout: step.Timeout.Seconds(), Patience: step.Patience.Seconds(), Patient: r.Patient,
	}}
	if step.Action == result.Test || step.Action == result.Uninstall {
		t.evidence.Manifest, t.evidence.Previous, t.hasManifest = r.current, nil, true
	}
	outcome, err := t.claim(ctx)
	if err != nil || outcome.Unsupported != "" {
		return Step{Outcome: outcome}, err
	}
	if err := t.reality(ctx); err != nil {
		return Step{}, err
	}
	r.current = t.evidence.Manifest
	return Step{outcome, t.evidence}, judge.Fault(t.evidence)
}

// claim runs the engine until it answers, or the judge finds it stuck.
func (t *taking) claim(ctx context.Context) (engine.Outcome, error) {
	step := t.Plan.Steps[t.index]
	working, end := context.WithCancel(ctx)
	defer end()
	answered := make(chan answer, 1)
	go func() {
		outcome, err := t.release.Do(working, engine.Request{Action: step.Action, Chart: step.Chart, Values: step.Values, Timeout: step.Timeout})
		answered <- answer{outcome, err}
	}()

	got, stuckBy, err := t.watchEngine(ctx, answered)
	if got == nil {
		end()
		ended := <-answered
		got = &ended
	}
	switch {
	case ctx.Err() != nil:
		return engine.Outcome{}, context.Cause(ctx)
	case err != nil:
		return engine.Outcome{}, err
	case got.err != nil || got.outcome.Unsupported != "":
		return got.outcome, got.err
	case got.outcome.Claim != result.Stuck:
		stuckBy = "" // it finished just as it was being ended
	case stuckBy == "":
		stuckBy = result.Timeout
	}
	if got.outcome.Claim != result.Succeeded {
		if err := t.checkPulse(ctx); err != nil {
			return engine.Outcome{}, err
		}
	}
	return got.outcome, t.noteClaim(ctx, got.outcome, stuckBy)
}

// watchEngine returns the engine's answer, or else the ground on which to end it.
func (t *taking) watchEngine(ctx context.Context, answered <-chan answer) (*answer, result.StuckBy, error) {
	mayEnd := !t.Engine.Traits().WaitsOut || t.index == len(t.Plan.Steps)-1
	for {
		select {
		case got := <-answered:
			return &got, "", nil
		case <-ctx.Done():
			return nil, "", context.Cause(ctx)
		case <-time.After(tick):
		}
		if time.Since(t.lastPulse) > pulseInterval {
			t.lastPulse = time.Now()
			if err := t.checkPulse(ctx); err != nil {
				return nil, "", err
			}
		}
		if err := t.look(); err != nil {
			return nil, "", err
		}
		// An engine has its manifest before it writes anything.
		if len(t.evidence.Events) > 0 {
			if err := t.fetchManifest(ctx); err != nil {
				return nil, "", err
			}
		}
		if !mayEnd || !t.hasManifest {
			continue
		}
		if stuckBy, err := decide(ctx, t, judge.Stuck); stuckBy != "" || err != nil {
			return nil, stuckBy, err
		}
	}
}

// decide asks the judge, and believes an answer only if it stands once the recorder has caught up with the cluster.
func decide[Answer ~string](ctx context.Context, t *taking, ask func(judge.Evidence) Answer) (Answer, error) {
	if ask(t.evidence) == "" {
		return "", nil
	}
	if err := t.recorder.CatchUp(ctx); err != nil {
		return "", err
	}
	err := t.look()
	return ask(t.evidence), err
}

func (t *taking) look() error {
	view, err := t.recorder.View()
	t.evidence.Earlier, t.evidence.Events, t.evidence.Live, t.evidence.Now = view.Earlier, view.Events, view.Live, view.Now
	return err
}

// fetchManifest puts the engine's manifest in the place of our rendering, once it has one.
func (t *taking) fetchManifest(ctx context.Context) error {
	if t.hasManifest {
		return nil
	}
	theirs, err := t.release.Manifest(ctx)
	if theirs == nil || err != nil {
		return err
	}
	t.evidence.Manifest, t.hasManifest = manifest.Enrich(theirs, t.studies[t.index]), true
	return t.recorder.Expect(ctx, theirs)
}

func (t *taking) noteClaim(ctx context.Context, outcome engine.Outcome, stuckBy result.StuckBy) error {
	e := &t.evidence
	e.Claim, e.StuckBy, e.Message, e.Warnings = outcome.Claim, stuckBy, outcome.Message, outcome.Warnings
	e.Undone, e.OutOfSync = outcome.Undone, outcome.OutOfSync
	mark := timeline.Event{Object: timeline.NewRef("Release", t.releaseName()), Verb: timeline.Claimed, Reason: string(outcome.Claim)}
	if stuckBy == result.Proved || stuckBy == result.NoProgress {
		// The step is judged as it stood when it was ended, without what ending it did.
		e.Claimed, mark.Seconds = e.Now, e.Now
		if len(e.Events) > 0 {
			mark.ResourceVersion = e.Events[len(e.Events)-1].ResourceVersion
		}
		e.Events = append(slices.Clip(e.Events), mark)
		t.recorder.Mark(mark)
		return nil
	}
	e.Claimed = t.recorder.Now()
	// The engine may have more to say by now: generated names, or a release that it has rolled back.
	t.hasManifest = e.Action == result.Test || e.Action == result.Uninstall
	if err := t.fetchManifest(ctx); err != nil {
		return err
	}
	if err := t.recorder.CatchUp(ctx); err != nil {
		return err
	}
	t.recorder.Mark(mark)
	return t.look()
}

// reality watches until the judge can say whether the release is healthy.
func (t *taking) reality(ctx context.Context) error {
	if judge.Reality(t.evidence) != "" {
		return nil
	}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(tick):
		}
		if err := t.look(); err != nil {
			return err
		}
		if reality, err := decide(ctx, t, judge.Reality); reality != "" || err != nil {
			return err
		}
	}
}
