package run

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Conclude judges the steps that were taken, and accounts for the rest. Failure is what Execute returned.
// The steps are raw, so that a Secret's value hides nothing from an expectation. Only what Redacted returns may be shown.
func (r *Run) Conclude(failure error) []result.Step {
	steps := make([]result.Step, len(r.Script.Steps))
	for i, planned := range r.Script.Steps {
		step := result.Step{Action: planned.Action, Findings: []result.Finding{}}
		skip, isSkip := errors.AsType[engine.SkipError](failure)
		switch {
		case isSkip:
			step.Status, step.Message = result.Skipped, string(skip)
		case i < len(r.Steps) && r.Steps[i].Skipped != "":
			step.Status, step.Message = result.Skipped, r.Steps[i].Skipped
		case i < len(r.Steps) && r.Steps[i].Outcome.Unsupported != "":
			step.Status, step.Message = result.Unsupported, r.Steps[i].Outcome.Unsupported
		case i < len(r.Steps):
			step = judged(r.Steps[i].Evidence)
			step.Misses = slices.Clone(r.Steps[i].Misses)
			r.Steps[i].addTries(&step, planned.Action)
		case i == len(r.Steps):
			step.Status, step.Message = result.Errored, failure.Error()
		default:
			step.Status, step.Message = result.Skipped, "an earlier step had an error"
		}
		step.Engine = r.otherEngine(i)
		steps[i] = step
	}
	r.locate(steps)
	return steps
}

func judged(raw facts.Evidence) result.Step {
	known := facts.Of(raw)
	step := result.Step{
		Action: raw.Action, Status: result.Judged, Claim: raw.Claim, StuckBy: raw.StuckBy,
		Reality: analysis.Reality(known), Recheck: analysis.Recheck(known),
		Findings: analysis.Findings(known), EndedEarly: analysis.EndedEarly(known),
		Seconds:  math.Round((raw.Claimed-raw.Began)*10) / 10,
		Message:  strings.TrimSpace(strings.Join(append([]string{raw.Message}, raw.Warnings...), "\n")),
		Rendered: raw.Manifest.Refs(), Timeline: raw.Events, Present: []timeline.Ref{},
	}
	for _, object := range raw.Live {
		if !object.Terminating {
			step.Present = append(step.Present, object.Ref)
		}
	}
	return step
}
