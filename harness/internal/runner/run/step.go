package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/internal/runner/plan"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// tick is how often the judge is asked when nothing happens, since time alone can decide.
const tick = 250 * time.Millisecond

// taking is one step under way.
type taking struct {
	*Run
	index    int
	step     plan.Step
	evidence analysis.Evidence
	// hasManifest marks evidence that holds the engine's own manifest, and not our rendering.
	hasManifest bool
	lastPulse   time.Time
	// fields is the content of the live objects.
	fields map[timeline.Ref]manifest.Fields
	// pending holds the step's actions that are still to be taken during it.
	pending []plan.During
}

func (r *Run) take(ctx context.Context, index int) (Step, error) {
	if err := r.recorder.NextStep(ctx); err != nil {
		return Step{}, err
	}
	t := r.begin(index)
	outcome, err := t.carryOut(ctx)
	if err != nil || outcome.Unsupported != "" {
		return Step{Outcome: outcome}, err
	}
	inspected, err := t.inspect(ctx)
	return Step{Outcome: outcome, Evidence: t.evidence, Inspected: inspected}, err
}

func (t *taking) carryOut(ctx context.Context) (outcome engine.Outcome, err error) {
	switch action := t.step.Action; {
	case action.IsEdit():
		return outcome, t.edit(ctx)
	case action.ByEngine():
		outcome, err = t.claim(ctx)
	default:
		err = t.act(ctx)
	}
	if err != nil || outcome.Unsupported != "" {
		return outcome, err
	}
	for _, observe := range []func(context.Context) error{t.reality, t.recheck, t.checkAddresses} {
		if err := observe(ctx); err != nil {
			return outcome, err
		}
	}
	if len(t.pending) > 0 && outcome.Claim == result.Succeeded {
		return outcome, fmt.Errorf("the %s ended before %s %s, so the %s during it never took place", t.step.Action, t.pending[0].After, t.pending[0].Verb, t.pending[0].Action)
	}
	if t.step.Action.ByEngine() {
		t.current, t.removed = t.evidence.Manifest, t.step.Action == result.Uninstall && outcome.Claim == result.Succeeded
	}
	return outcome, analysis.Fault(t.evidence)
}

func (r *Run) begin(index int) *taking {
	step := r.Plan.Steps[index]
	t := &taking{Run: r, index: index, step: step, lastPulse: time.Now(), pending: slices.Clone(step.During), evidence: analysis.Evidence{
		Action: step.Action, Order: r.Engine.Traits().Order,
		Began: r.recorder.Now(), Timeout: step.Timeout.Seconds(), Patience: step.Patience.Seconds(), Patient: r.Patient,
		StandIn: r.Plan.StandIn, Unready: r.Plan.Unready, Outsiders: r.Cluster.Existing || len(step.During) > 0,
	}}
	standing := r.current
	if r.removed {
		standing = nil
	}
	switch step.Action {
	case result.Apply:
		t.evidence.Manifest = r.studies[index]
	case result.Install, result.Upgrade, result.Redeploy, result.Rollback:
		// A chart that does not render leaves the release as it stood.
		if t.evidence.Manifest, t.evidence.Previous = r.studies[index], standing; r.studies[index] == nil {
			t.evidence.Manifest = standing
		}
	default:
		t.evidence.Manifest, t.hasManifest = standing, true
	}
	return t
}

// decide asks the judge, and believes an answer only if it stands once the recorder has caught up with the cluster.
func decide[Answer ~string](ctx context.Context, t *taking, ask func(analysis.Evidence) Answer) (Answer, error) {
	if ask(t.evidence) == "" {
		return "", nil
	}
	err := t.catchUp(ctx)
	return ask(t.evidence), err
}

func (t *taking) catchUp(ctx context.Context) error {
	if err := t.recorder.CatchUp(ctx); err != nil {
		return err
	}
	return t.look()
}

func (t *taking) look() error {
	view, err := t.recorder.View()
	t.adopt(view)
	return err
}

func (t *taking) adopt(view observe.View) {
	e := &t.evidence
	e.Earlier, e.Events, e.Live, e.Edits, e.Now = view.Earlier, view.Events, view.Live, view.Edits, view.Now
	t.fields, e.Unmet = view.Fields, map[timeline.Ref][]string{}
	for _, object := range e.Manifest {
		if stored := view.Fields[object.Ref]; stored != nil && !e.Order.IsHook(object) {
			if unmet := object.Fields.Unmet(stored); len(unmet) > 0 {
				e.Unmet[object.Ref] = unmet
			}
		}
	}
}

// reality watches until the judge can say whether the release is healthy.
func (t *taking) reality(ctx context.Context) error {
	if analysis.Reality(t.evidence) != "" {
		return nil
	}
	for {
		if err := sleep(ctx, tick); err != nil {
			return err
		}
		if err := t.watch(ctx); err != nil {
			return err
		}
		if err := t.actDuring(ctx); err != nil {
			return err
		}
		if reality, err := decide(ctx, t, analysis.Reality); reality != "" || err != nil {
			return err
		}
	}
}

// recheck goes on watching a release that has become healthy, if that was asked for.
func (t *taking) recheck(ctx context.Context) error {
	apart := t.Rechecks[t.index]
	if apart == 0 || analysis.Reality(t.evidence) != result.Healthy {
		return nil
	}
	t.evidence.HealthyAt = t.evidence.Now
	if err := sleep(ctx, apart); err != nil {
		return err
	}
	return t.catchUp(ctx)
}

// checkAddresses asks about Services in every namespace, which the recorder does not watch.
func (t *taking) checkAddresses(ctx context.Context) error {
	silent := analysis.SilentAddresses(t.evidence)
	if len(silent) == 0 {
		return nil
	}
	services, err := t.Cluster.Client.Typed.CoreV1().Services("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	t.evidence.Unassigned = slices.DeleteFunc(silent, func(address string) bool {
		return slices.ContainsFunc(services.Items, func(s corev1.Service) bool { return slices.Contains(s.Spec.ClusterIPs, address) })
	})
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
