package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/internal/render/handover"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// tick is how often the analysis is asked when nothing happens, since time alone can decide.
const tick = 250 * time.Millisecond

// defaultPatience is short, since it runs out only if more time cannot help.
const defaultPatience = 15 * time.Second

// stepRunner runs one step.
type stepRunner struct {
	*Run
	index    int
	step     script.Step
	evidence facts.Evidence
	// hasManifest marks evidence that holds the engine's own manifest, and not our rendering.
	hasManifest     bool
	lastHealthCheck time.Time
	// fields is the content of the live objects.
	fields map[timeline.Ref]manifest.Fields
	stored []observe.Stored
	// pending holds the step's actions that are still to be taken during it.
	pending []script.During
	// tries holds the events of the step's earlier tries.
	tries timeline.Timeline
	// gated marks a try whose chart has the gate, at which the engine is killed.
	gated bool
	// nextGuess is the second at which to look for the likely cause of a wait.
	nextGuess float64
	// misses are the execs that have failed.
	misses []result.Miss
	note   string
	// began is when the step's first try began, and stood is the release as it was then.
	began float64
	stood manifest.Manifest
}

func (r *Run) take(ctx context.Context, index int) (Step, error) {
	if err := r.checkDependents(ctx, index); err != nil {
		return Step{}, err
	}
	if err := r.handOver(ctx, r.Script.Steps[index]); err != nil {
		return Step{}, err
	}
	if err := r.recorder.NextStep(ctx); err != nil {
		return Step{}, err
	}
	s := r.begin(index)
	s.evidence.HandOver = handover.Of(r.Script, r.EngineID, index, r.Namespace, r.renderedFor())
	outcome, err := s.carryOut(ctx)
	if err != nil || outcome.Unsupported != "" {
		return Step{Outcome: outcome}, err
	}
	if e := s.evidence; e.Refused() || e.Claim == result.Succeeded && analysis.Reality(facts.Of(e)) == result.Unhealthy {
		if err := s.snapshot(ctx); err != nil {
			return Step{}, err
		}
	}
	inspected, err := s.inspect(ctx)
	return Step{
		Outcome: outcome, Evidence: s.evidence, Stored: s.stored,
		Tries: s.tries, Began: s.began, Inspected: inspected, Misses: s.misses, Note: s.note,
	}, err
}

func (s *stepRunner) snapshot(ctx context.Context) error {
	if s.Snapshot == nil || s.index < s.snapshots {
		return nil
	}
	s.snapshots = s.index + 1
	return s.Snapshot(ctx, s.index)
}

func (s *stepRunner) carryOut(ctx context.Context) (outcome engine.Outcome, err error) {
	switch action := s.step.Action; {
	case action.IsEdit():
		return outcome, s.edit(ctx)
	case s.step.Seeds || s.step.Verifies:
		return outcome, s.act(ctx) // the step before it has confirmed the release's health
	case action == result.Interrupt:
		outcome, err = s.interrupt(ctx)
	case s.evidence.TakesOver() && s.evidence.HandOver.Installs:
		outcome, err = s.adoptByInstall(ctx)
	case len(s.hooksToRun()) > 0:
		outcome, err = s.testWithHelm(ctx)
	case action.ByEngine():
		outcome, err = s.deploy(ctx)
	default:
		err = s.act(ctx)
	}
	if err != nil || outcome.Unsupported != "" {
		return outcome, err
	}
	watches := []func(context.Context) error{
		s.reality, s.watchPrograms, s.recheck, s.countRequests, s.checkMarks, s.checkAddresses, s.readManagers, s.readStored, s.readPodSecurity,
		s.readSockets,
	}
	for _, watch := range watches {
		if err := watch(ctx); err != nil {
			return outcome, err
		}
	}
	if len(s.pending) > 0 && outcome.Claim == result.Succeeded {
		return outcome, fmt.Errorf("the %s ended before %s %s, so the %s during it never took place", s.step.Action, s.pending[0].After, s.pending[0].Verb, s.pending[0].Action)
	}
	if s.step.Action.ByEngine() && s.step.Action != result.Test {
		s.current, s.removed = s.evidence.Manifest, s.step.Action == result.Uninstall && outcome.Claim == result.Succeeded
	}
	return outcome, analysis.Fault(facts.Of(s.evidence))
}

func (r *Run) begin(index int) *stepRunner {
	step := r.Script.Steps[index]
	s := &stepRunner{Run: r, index: index, step: step, lastHealthCheck: time.Now(), pending: slices.Clone(step.During), evidence: facts.Evidence{
		Action: step.Action, Order: r.engine(r.holder).Traits().Order,
		Began: r.recorder.Now(), Timeout: step.Timeout.Seconds(), Patience: step.Patience.Seconds(), Patient: r.Patient,
		Retires: step.Retires, StandIn: r.Script.StandIn, Unready: r.Script.Unready, ExternalWriters: r.Cluster.Existing || len(step.During) > 0,
	}}
	if r.Script.EndsEarly && step.Patience == 0 && !r.Patient {
		s.evidence.Patience, s.evidence.DefaultPatience = defaultPatience.Seconds(), true
	}
	standing := r.current
	if r.removed {
		standing = nil
	}
	s.began, s.stood = s.evidence.Began, standing
	switch step.Action {
	case result.Apply:
		s.evidence.Manifest = r.prerendered[index]
	case result.Install, result.Upgrade, result.Redeploy, result.Rollback, result.Interrupt:
		// A chart that does not render leaves the release as it stood.
		if s.evidence.Manifest, s.evidence.Previous = r.prerendered[index], standing; r.prerendered[index] == nil {
			s.evidence.Manifest = standing
		}
	default:
		s.evidence.Manifest, s.hasManifest = standing, true
	}
	return s
}

// decide asks the analysis, and believes an answer only if it stands once the recorder has caught up with the cluster.
func decide[Answer ~string](ctx context.Context, s *stepRunner, ask func(facts.Step) Answer) (Answer, error) {
	if ask(facts.Of(s.evidence)) == "" {
		return "", nil
	}
	err := s.catchUp(ctx)
	return ask(facts.Of(s.evidence)), err
}

func (s *stepRunner) catchUp(ctx context.Context) error {
	if err := s.recorder.CatchUp(ctx); err != nil {
		return err
	}
	return s.look()
}

func (s *stepRunner) look() error {
	view, err := s.recorder.View()
	s.adopt(view)
	return err
}

func (s *stepRunner) adopt(view observe.View) {
	e := &s.evidence
	e.Earlier, e.Events, e.Live, e.Edits, e.Now = view.Earlier, view.Events, view.Live, view.Edits, view.Now
	e.Drifted = e.DriftFrom(view.Fields)
	s.fields, s.stored = view.Fields, view.Stored
}

// reality watches until the analysis can say whether the release is healthy.
func (s *stepRunner) reality(ctx context.Context) error {
	if analysis.Reality(facts.Of(s.evidence)) != "" {
		return nil
	}
	for {
		if err := kube.Sleep(ctx, tick); err != nil {
			return err
		}
		if err := s.watch(ctx); err != nil {
			return err
		}
		if err := s.actDuring(ctx); err != nil {
			return err
		}
		if reality, err := decide(ctx, s, analysis.Reality); reality != "" || err != nil {
			return err
		}
	}
}

// recheck goes on watching a release that has become healthy, if that was asked for.
func (s *stepRunner) recheck(ctx context.Context) error {
	apart := s.Rechecks[s.index]
	if apart == 0 || analysis.Reality(facts.Of(s.evidence)) != result.Healthy {
		return nil
	}
	s.evidence.HealthyAt = s.evidence.Now
	if err := kube.Sleep(ctx, apart); err != nil {
		return err
	}
	return s.catchUp(ctx)
}

// nextTry starts the step's evidence anew, so that the analysis takes the tries so far for earlier steps.
func (s *stepRunner) nextTry(ctx context.Context) error {
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	if err := s.recorder.NextStep(ctx); err != nil {
		return err
	}
	s.tries = append(s.tries, s.evidence.Events...)
	s.restart()
	return nil
}

// restart readies the step for another call of the engine. The recorder's events stay the step's own.
func (s *stepRunner) restart() {
	next := s.begin(s.index)
	next.tries, next.pending, next.began, next.stood = s.tries, s.pending, s.began, s.stood
	next.evidence.HandOver, next.evidence.Interruption, next.evidence.Placeholders = s.evidence.HandOver, s.evidence.Interruption, s.evidence.Placeholders
	*s = *next
}
