package run

import (
	"encoding/json"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/result"
)

// Redacted is a copy of the run's result that may be shown. Evidence and errors are raw.
func (r *Run) Redacted(raw result.Run) result.Run {
	r.learnPlan()
	return r.secrets.Run(raw)
}

// Reveals reports whether showing a value would show a secret one, or a part of one.
func (r *Run) Reveals(value string) bool {
	r.learnPlan()
	return r.secrets.Reveals(value)
}

// LearnSecrets notes the secret values in a manifest, and the names that must stay readable.
func (r *Run) LearnSecrets(objects manifest.Manifest) {
	for _, object := range objects {
		r.secrets.LearnObject(object.Body)
		r.secrets.Keep(object.Template)
	}
}

// Refuse notes what the chart renders, for a run that will not be prerendered or executed.
func (r *Run) Refuse(rendered manifest.Manifest) {
	r.prerendered = slices.Repeat([]manifest.Manifest{rendered}, len(r.Script.Steps))
	r.LearnSecrets(rendered)
}

// learnPlan notes the secret values that the steps are given. It does its work once, so the objects must have been rendered.
func (r *Run) learnPlan() {
	r.learned.Do(func() {
		r.secrets.Keep(append(analysis.IDs(), r.Script.Release, r.Script.Namespace)...)
		keys, seen := map[string]string{}, map[string]bool{}
		for i, step := range r.Script.Steps {
			steps := []script.Step{step}
			for _, during := range step.During {
				steps = append(steps, during.Step)
			}
			for _, step := range steps {
				r.learnAction(step)
				if step.Chart == nil || seen[step.Chart.Digest+step.Values.String()] {
					continue
				}
				seen[step.Chart.Digest+step.Values.String()] = true
				inputs := step.Inputs()
				r.learnInputs(inputs, i < len(r.prerendered) && r.prerendered[i] != nil)
				for _, value := range chart.Scalars(inputs.Given) {
					keys[value.Text] = value.Key()
				}
			}
		}
		// A Secret that holds a release's values holds its ports and its hosts too, which their keys tell apart.
		for _, value := range r.Script.Secrets {
			r.secrets.LearnSecret(keys[value], value)
		}
	})
}

// learnAction covers what a step is given beside a chart's values.
func (r *Run) learnAction(step script.Step) {
	command, _ := json.Marshal(step.Command) // they are strings
	for _, encoded := range []json.RawMessage{command, step.Patch, step.Settings.HelmRelease, step.Settings.Application} {
		var tree any
		if json.Unmarshal(encoded, &tree) == nil {
			r.secrets.LearnValues(tree)
		}
	}
}

func (r *Run) learnInputs(inputs chart.Inputs, rendered bool) {
	r.secrets.KeepChart(inputs.Texts)
	r.secrets.LearnValues(inputs.Defaults)
	r.secrets.LearnValues(inputs.Given)
	if !rendered {
		for _, value := range inputs.MaybeSent() {
			r.secrets.LearnSecret(value.Key(), value.Text)
		}
		return
	}
	// The objects tell the rest, apart from a value that they hold only hashed, or as a part of another.
	hidden := func(value chart.Scalar) bool { return redact.LooksSecret(value.Text) || r.secrets.Holds(value.Text) }
	if !slices.ContainsFunc(chart.Scalars(inputs.Given), hidden) {
		return
	}
	for _, value := range inputs.Sent() {
		if hidden(value) {
			r.secrets.LearnSecret(value.Key(), value.Text)
		}
	}
}

// redactProgress keeps secret values out of what the run tells while it is under way.
func (r *Run) redactProgress() {
	r.learnPlan()
	for _, tell := range []*func(string){&r.Tell, &r.Warn} {
		if raw := *tell; raw != nil {
			*tell = func(text string) { raw(r.secrets.Sentence(text)) }
		}
	}
}
