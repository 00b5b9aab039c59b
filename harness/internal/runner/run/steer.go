package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

// steer changes the rest of a script that Halts, by how its latest step went. What was to be ready before the release, and is not, is an error.
func (r *Run) steer(ctx context.Context, step Step) error {
	index, e := len(r.Steps), facts.Of(step.Evidence)
	planned := r.Script.Steps[index]
	if !r.Script.Halts || step.Outcome.Unsupported != "" || e.Action == result.Test {
		return nil
	}
	switch {
	case planned.Earlier:
		if step.wentWrong() {
			r.skipAfter(index, "the earlier chart's install did not go well", func(s script.Step) bool { return s.Seeds || s.Verifies })
		}
	case e.Action == result.Apply && analysis.Reality(e) != result.Healthy:
		return fmt.Errorf("what was applied beside the release did not become healthy: %s", analysis.Findings(e)[0].Message)
	case len(step.Misses) > 0 && planned.Seeds:
		r.skipAfter(index, "the data was not there before the upgrade", func(s script.Step) bool { return s.Verifies })
	case step.wentWrong(), planned.Recovers && planned.Action == result.Hold && analysis.Reality(e) != result.Healthy:
		wayBack, err := r.wayBack(ctx, index, step.Evidence)
		if len(wayBack) == 0 && planned.Title != freedStep {
			wayBack = r.wayOut(index, e)
		}
		r.skipAfter(index, fmt.Sprintf("the %s did not go well", cmp.Or(planned.Title, string(planned.Action))), func(script.Step) bool { return true })
		r.resume(index, wayBack)
		return err
	}
	return nil
}

func (s Step) wentWrong() bool {
	e := s.Evidence
	return e.Action.ByEngine() && (e.Claim != result.Succeeded || analysis.Reality(facts.Of(e)) != result.Healthy)
}

func (r *Run) skipAfter(index int, reason string, which func(script.Step) bool) {
	for i := index + 1; i < len(r.Script.Steps); i++ {
		if step := &r.Script.Steps[i]; which(*step) {
			step.Skipped = cmp.Or(step.Skipped, reason)
		}
	}
}

// wayBack gives the steps by which the engine's user would undo an upgrade that went wrong, and then look at the data.
func (r *Run) wayBack(ctx context.Context, index int, e facts.Evidence) (steps []script.Step, err error) {
	upgrade := r.Script.Steps[index]
	if e.Action != result.Upgrade || e.TakesOver() || slices.ContainsFunc(r.Steps, Step.wentWrong) {
		return nil, nil
	}
	undone := e.Undone || e.Refused() && registry.IsAtomic(r.holder)
	// If Helm refused the upgrade before it stored a revision, a rollback would go back too far.
	if latest, err := r.latestRevision(ctx); err != nil || e.Refused() && !undone && latest.Status == "deployed" {
		return nil, err
	}
	if undone {
		watch := recoveryWatch(undoneStep, upgrade)
		watch.Patience = cmp.Or(watch.Patience, defaultPatience) // the engine has waited for its own rollback
		r.current, steps = e.Previous, []script.Step{watch}
	} else {
		rollback := r.Script.Since(index)[0]
		rollback.Action, rollback.Engine, rollback.Revision = result.Rollback, upgrade.Engine, upgrade.Revision+1
		rollback.Earlier, rollback.During, rollback.Recovers = false, nil, true
		if r.engine(r.holder).Traits().WaitsOut && e.Claim == result.Stuck && e.StuckBy != result.Timeout {
			rollback.Skipped = r.holder.String() + " would first wait out the upgrade's time-out: give --patient to test its way back"
			return []script.Step{rollback}, nil
		}
		steps = append(steps, rollback)
	}
	return append(steps, r.Script.Verifications(index)...), nil
}

// The names of the steps that follow a failed upgrade, beside its rollback.
const undoneStep, freeStep, freedStep = "rolled back", "free", "freed"

// recoveryWatch judges a release that something other than a step of the engine should have mended.
func recoveryWatch(title string, after script.Step) script.Step {
	return script.Step{Action: result.Hold, Title: title, Hold: time.Second, Recovers: true, Timeout: after.Timeout, Patience: after.Patience}
}

// wayOut tries the command that a finding gives for a StatefulSet which a rollback does not reach.
func (r *Run) wayOut(index int, e facts.Step) (steps []script.Step) {
	rollback := r.Script.Steps[index]
	if rollback.Action != result.Rollback && !rollback.Recovers {
		return nil
	}
	for _, workload := range e.Ordinary() {
		for _, pod := range e.BlockingOldPods(workload.Ref) {
			steps = append(steps, script.Step{Action: result.Delete, Title: freeStep, Object: pod.Ref, Recovers: true, Timeout: rollback.Timeout})
		}
	}
	if len(steps) == 0 {
		return nil
	}
	return slices.Concat(steps, []script.Step{recoveryWatch(freedStep, rollback)}, r.Script.Verifications(index))
}

// resume has the run take more steps. They go in the places of the script's own rollback and of what verifies it, or else at the end.
func (r *Run) resume(index int, steps []script.Step) {
	at := len(r.Script.Steps)
	if own := slices.IndexFunc(r.Script.Steps[index:], func(s script.Step) bool { return s.Action == result.Rollback }); own > 0 {
		at = index + own
	}
	for _, step := range steps {
		if at < len(r.Script.Steps) && r.Script.Steps[at].Action != step.Action {
			at = len(r.Script.Steps)
		}
		if at == len(r.Script.Steps) {
			r.Script.Steps, r.prerendered = append(r.Script.Steps, script.Step{}), append(r.prerendered, nil)
		}
		if r.Script.Steps[at] = step; step.Action == result.Rollback {
			r.prerendered[at] = r.renderedBefore(index)
		}
		at++
	}
}
