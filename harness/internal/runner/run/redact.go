package run

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Redacted is a copy of the run's result that may be shown. Evidence and errors are raw.
func (r *Run) Redacted(raw result.Run) result.Run {
	r.learnScript()
	return r.secrets.Run(raw)
}

// Reveals reports whether showing a value would show a secret one, or a part of one.
func (r *Run) Reveals(value string) bool {
	r.learnScript()
	return r.secrets.Reveals(value)
}

// Refuse notes what the chart renders, for a run that will not be prerendered or executed.
func (r *Run) Refuse(rendered manifest.Manifest) {
	r.prerendered = slices.Repeat([]manifest.Manifest{rendered}, len(r.Script.Steps))
	trial.LearnObjects(&r.secrets, rendered)
}

// learnScript does its work once, so the objects must have been rendered.
func (r *Run) learnScript() {
	r.learned.Do(func() {
		trial.LearnScript(&r.secrets, r.Script, func(step int) bool { return step < len(r.prerendered) && r.prerendered[step] != nil })
	})
}

// redactProgress keeps secret values out of what the run tells while it is under way.
func (r *Run) redactProgress() {
	r.learnScript()
	for _, tell := range []*func(string){&r.Tell, &r.Warn} {
		if raw := *tell; raw != nil {
			*tell = func(text string) { raw(r.secrets.Sentence(text)) }
		}
	}
}
