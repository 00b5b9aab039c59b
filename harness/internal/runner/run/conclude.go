package run

import (
	"errors"
	"math"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Conclude judges the steps that were taken, and accounts for the rest. Failure is what Execute returned.
// Nothing in the result holds a Secret's value.
func (r *Run) Conclude(failure error) []result.Step {
	steps := make([]result.Step, len(r.Plan.Steps))
	for i, planned := range r.Plan.Steps {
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
			step = r.judged(r.Steps[i].Evidence)
		case i == len(r.Steps):
			step.Status, step.Message = result.Errored, r.Redact(failure.Error())
		default:
			step.Status, step.Message = result.Skipped, "an earlier step had an error"
		}
		steps[i] = step
	}
	return steps
}

// judged redacts after judging: a password that is also the name of an object must not hide that object from the analysis.
func (r *Run) judged(raw evidence.Evidence) result.Step {
	safe := raw.MapText(r.Redact)
	step := result.Step{
		Action: raw.Action, Status: result.Judged, Claim: raw.Claim, StuckBy: raw.StuckBy, Reality: analysis.Reality(raw), Recheck: analysis.Recheck(raw),
		Seconds: math.Round((raw.Claimed-raw.Began)*10) / 10, Message: strings.Join(append([]string{safe.Message}, safe.Warnings...), "\n"),
		Findings: analysis.Findings(raw), Rendered: raw.Manifest.Refs(), Timeline: safe.Events, Present: []timeline.Ref{},
	}
	step.Message = strings.TrimSpace(step.Message)
	for _, finding := range step.Findings {
		for i, text := range finding.Evidence {
			finding.Evidence[i] = r.Redact(text)
		}
	}
	for _, object := range raw.Live {
		if !object.Terminating {
			step.Present = append(step.Present, object.Ref)
		}
	}
	return step
}
