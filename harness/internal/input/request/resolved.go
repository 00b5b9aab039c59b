package request

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render"
)

// deployed is the last step that gives the trial's release a chart and values.
func (t Trial) deployed() (script.Step, bool) {
	for _, step := range slices.Backward(t.Script.On(t.Choice.ID).Steps) {
		if step.Action.ByEngine() && step.Chart != nil {
			return step, true
		}
	}
	return script.Step{}, false
}

// Upgrading renders what a trial with a script deploys last.
func (c *Prepared) Upgrading(t Trial) render.Renderer {
	step, _ := t.deployed()
	return c.rendererOf(t, step)
}

// Deploying renders what the step of that index deploys. The step has a chart.
func (c *Prepared) Deploying(t Trial, index int) render.Renderer {
	return c.rendererOf(t, t.Script.On(t.Choice.ID).Steps[index])
}

func (c *Prepared) rendererOf(t Trial, step script.Step) render.Renderer {
	return registry.Renderer(step.EngineOr(t.Choice.ID), t.Script.ReleaseOf(step, cmp.Or(t.Script.Namespace, trial.AnyNamespace)), c.Cluster)
}

// ResolvedValues has a YAML document for each release, with all the values that it is given and without credentials. The chart's defaults are not in it.
func (c *Prepared) ResolvedValues() (string, error) {
	var documents []string
	var problems []error
	for _, t := range c.Trials {
		step, deploys := t.deployed()
		if problems = append(problems, t.Failure); t.Refusal != nil && !deploys {
			problems = append(problems, fmt.Errorf("%s: %s", t.Script.Name, t.Refusal.Message))
		}
		if !deploys {
			continue
		}
		tree, _ := step.Values.Tree() // the script has encoded them
		safe := trial.Redactor(t.Script, c.everyObject(t.Script)).Tree(map[string]any{"values": tree})
		text, err := yaml.Marshal(safe["values"])
		if err != nil {
			return "", err
		}
		documents = append(documents, "# "+strings.Join(strings.Fields(cmp.Or(t.Script.FreshName, t.Script.Name)), " ")+"\n"+string(text))
	}
	return strings.Join(lists.Unique(documents), "---\n"), errors.Join(problems...)
}
