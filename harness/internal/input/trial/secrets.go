package trial

import (
	"encoding/json"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// Redactor knows the secrets of a script that is not run. Rendered is nil if its chart does not render.
func Redactor(p *script.Script, rendered manifest.Manifest) *redact.Redactor {
	secrets := new(redact.Redactor)
	LearnObjects(secrets, rendered)
	LearnScript(secrets, p, func(int) bool { return rendered != nil })
	return secrets
}

// LearnObjects notes the secret values in a manifest, and the names that must stay readable.
func LearnObjects(secrets *redact.Redactor, objects manifest.Manifest) {
	for _, object := range objects {
		secrets.LearnObject(object.Body)
		secrets.Keep(object.Template)
	}
}

// LearnScript notes the secret values that the steps are given. The objects of each step that is rendered must have been learned.
func LearnScript(secrets *redact.Redactor, p *script.Script, isRendered func(step int) bool) {
	secrets.Keep(append(analysis.IDs(), p.Release, p.Namespace)...)
	keys, seen := map[string]string{}, map[string]bool{}
	for i, step := range p.Steps {
		steps := []script.Step{step}
		for _, during := range step.During {
			steps = append(steps, during.Step)
		}
		for _, step := range steps {
			learnAction(secrets, step)
			if step.Chart == nil || seen[step.Chart.Digest+step.Values.String()] {
				continue
			}
			seen[step.Chart.Digest+step.Values.String()] = true
			inputs := step.Inputs()
			learnInputs(secrets, inputs, isRendered(i))
			for _, value := range chart.Scalars(inputs.Given) {
				keys[value.Text] = value.Key()
			}
		}
	}
	// A Secret that holds a release's values holds its ports and its hosts too, which their keys tell apart.
	for _, value := range p.Secrets {
		secrets.LearnSecret(keys[value], value)
	}
}

// learnAction covers what a step is given beside a chart's values.
func learnAction(secrets *redact.Redactor, step script.Step) {
	if step.Live != nil {
		LearnObjects(secrets, step.Live.Manifest)
		for _, object := range step.Live.Objects {
			secrets.LearnObject(object)
		}
	}
	command, _ := json.Marshal(step.Command) // they are strings
	for _, encoded := range []json.RawMessage{command, step.Patch, step.Settings.HelmRelease, step.Settings.Application, step.Settings.Kustomizations} {
		var tree any
		if json.Unmarshal(encoded, &tree) == nil {
			secrets.LearnValues(tree)
		}
	}
}

func learnInputs(secrets *redact.Redactor, inputs chart.Inputs, rendered bool) {
	secrets.KeepChart(inputs.Texts)
	secrets.LearnValues(inputs.Defaults)
	secrets.LearnValues(inputs.Given)
	if !rendered {
		for _, value := range inputs.MaybeSent() {
			secrets.LearnSecret(value.Key(), value.Text)
		}
		return
	}
	// The objects tell the rest, apart from a value that they hold only hashed, or as a part of another.
	hidden := func(value chart.Scalar) bool { return redact.LooksSecret(value.Text) || secrets.Holds(value.Text) }
	if !slices.ContainsFunc(chart.Scalars(inputs.Given), hidden) {
		return
	}
	for _, value := range inputs.Sent() {
		if hidden(value) {
			secrets.LearnSecret(value.Key(), value.Text)
		}
	}
}
