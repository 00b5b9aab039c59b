package run

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Conclude judges the steps that were taken, and accounts for the rest. Failure is what Execute returned.
// The steps are raw, so that a Secret's value hides nothing from an expectation. Only what Redacted returns may be shown.
func (r *Run) Conclude(failure error) []result.Step {
	steps := trial.Untaken(r.Script, r.EngineID, len(r.Steps), failure)
	if _, isSkip := errors.AsType[engine.SkipError](failure); isSkip {
		return steps
	}
	for i, taken := range r.Steps {
		switch step, planned := &steps[i], r.Script.Steps[i]; {
		case taken.Skipped != "":
			step.Status, step.Message = result.Skipped, taken.Skipped
		case taken.Outcome.Unsupported != "":
			step.Status, step.Message = result.Unsupported, taken.Outcome.Unsupported
		default:
			*step = judged(taken, planned.Action)
			if planned.Seeds || planned.Verifies { // it has watched nothing
				step.Reality, step.Findings = "", []result.Finding{}
			}
			step.Name, step.Engine, step.Misses, step.Recovers = planned.Title, planned.OtherEngine(r.EngineID), slices.Clone(taken.Misses), planned.Recovers
		}
	}
	r.locate(steps)
	return steps
}

// judged has the verdict of a step's last try, and the action, the time and the events of the whole step.
func judged(taken Step, planned result.Action) result.Step {
	raw, known := taken.Evidence, facts.Of(taken.Evidence)
	step := result.Step{
		Action: planned, Status: result.Judged, Claim: raw.Claim, StuckBy: raw.StuckBy,
		Reality: analysis.Reality(known), Recheck: analysis.Recheck(known),
		Findings: analysis.Findings(known), EndedEarly: analysis.EndedEarly(known),
		Seconds: math.Round((raw.Claimed-taken.Began)*10) / 10,
		Message: strings.TrimSpace(strings.Join(append([]string{raw.Message}, raw.Warnings...), "\n")),
		Note:    taken.Note, Requests: raw.Requests, Volumes: raw.Volumes,
		Rendered: raw.Manifest.Refs(), Timeline: taken.Timeline(), Present: []timeline.Ref{},
	}
	for _, object := range raw.Live {
		if !object.Terminating {
			step.Present = append(step.Present, object.Ref)
		}
	}
	return step
}

// locate gives the findings of the steps that were taken their lines.
func (r *Run) locate(steps []result.Step) {
	if !slices.ContainsFunc(steps, func(step result.Step) bool { return len(step.Findings) > 0 }) {
		return
	}
	// standing is the map of the release that the last deployment left.
	var standing *sourcemap.Map
	for i, taken := range r.Steps {
		planned, e := r.Script.Steps[i], taken.Evidence
		if steps[i].Status != result.Judged {
			continue
		}
		own, helms := standing, standing
		if planned.Chart != nil && lifecycle.Deploys(planned.Action) {
			renderer := r.renderer(planned)
			own, helms = renderer.SourceMap(), renderer.AsHelm().SourceMap()
		}
		steps[i].Findings = sourcemap.Locate(steps[i].Findings, sourcemap.Traced{Objects: e.Manifest, Sources: own},
			sourcemap.Traced{Objects: e.Unrendered, Sources: helms}, sourcemap.Traced{Objects: e.Previous, Sources: standing})
		if planned.Action.ByEngine() {
			standing = own
		}
	}
}
