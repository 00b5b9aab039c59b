package check

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Confirm gives each step of a check's report what Lint predicted of it, and says whether that was borne out.
// An error of rendering gets the fix that was found for its prediction.
func Confirm(found, predicted *result.Report) {
	if len(predicted.Runs) == 0 || len(found.Runs)%len(predicted.Runs) != 0 {
		return
	}
	// Both list the same runs in the same order, and --repeat makes each several times in a row.
	repeats := len(found.Runs) / len(predicted.Runs)
	for i, run := range found.Runs {
		foreseen := predicted.Runs[i/repeats].Steps
		for at := range min(len(run.Steps), len(foreseen)) {
			step := &run.Steps[at]
			for _, f := range foreseen[at].Findings {
				if own := slices.IndexFunc(step.Findings, lint.IsOfRendering); own >= 0 && lint.IsOfRendering(f) {
					step.Findings[own].Fix = f.Fix
				}
				prediction := result.Prediction{ID: f.ID, Severity: f.Severity, Objects: f.Objects}
				// Lint names a cause only in the first step that could show it.
				shown := slices.ContainsFunc(run.Steps[at:], func(s result.Step) bool { return BearsOut(s, f) })
				// A step that stops at one fault does not get as far as the others.
				stopped := step.Claim == result.Failed || step.Claim == result.Stuck
				testable := !run.StandIn || analysis.StandInTests(*step, f)
				if testable && (shown || step.Status == result.Judged && !stopped) {
					prediction.Confirmed = &shown
				}
				step.Predictions = append(step.Predictions, prediction)
			}
		}
	}
}

// BearsOut reports whether a step has a finding of the predicted cause, or a more exact or more general one, about one of its objects.
func BearsOut(step result.Step, predicted result.Finding) bool {
	// An object that is named after the namespace or at random has another name in a run.
	isKnown := slices.ContainsFunc(predicted.Objects, func(ref timeline.Ref) bool { return slices.Contains(step.Rendered, ref) })
	return slices.ContainsFunc(step.Findings, func(f result.Finding) bool {
		shared := slices.ContainsFunc(f.Objects, func(ref timeline.Ref) bool { return slices.Contains(predicted.Objects, ref) })
		return analysis.SameCause(f.ID, predicted.ID) && (shared || !isKnown || len(f.Objects) == 0)
	})
}
