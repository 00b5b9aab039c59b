package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// installOf is trial.FirstInstall for a trial whose scenario is still being written.
func (c *Prepared) installOf(t Trial, written *scenario.Scenario, loaded *chart.Chart, tree scenario.Values) (render.Renderer, error) {
	values, err := chart.NewValues(tree)
	id, _ := c.serve(t.Choice.ID)
	return trial.FirstInstall(id, chart.Release{
		Name: cmp.Or(written.Release, script.ReleaseName(loaded.Name)), Namespace: written.Namespace,
		Chart: loaded, Values: values, SkipSchema: written.SkipSchemaValidation,
	}, c.Cluster), err
}

// vet refuses a trial for a mistake that no cluster could cure, in each step that brings a new chart, new values or a new engine.
func (c *Prepared) vet(t *Trial) error {
	for _, step := range t.Script.On(t.Choice.ID).Steps {
		upgrades := step.Action == result.Upgrade || step.Action == result.Interrupt
		isNew := step.Action == result.Install || upgrades && (t.subject.earlier != nil || c.Request.InstalledBy != "" || len(c.upgradeSettings()) > 0)
		if !isNew || t.subject.live != nil {
			continue
		}
		id, release := step.EngineOr(t.Choice.ID), t.Script.ReleaseOf(step, t.Script.Namespace)
		renderer := trial.FirstInstall(id, release, c.Cluster)
		err := renderer.Vet()
		switch {
		case err == nil:
			continue
		case checkout.LeadsOut(err) || errors.Is(err, context.Canceled) || !step.Earlier && chart.Halts(err):
			return err
		case step.Earlier:
			refuseEarlier(t, renderer, err)
		case trial.FailsByReuse(id, release, c.Cluster):
			t.Refusal = refuse(apply.LacksNewDefaults(err))
		case otherHelmAccepts(renderer):
			t.Refusal = refuse(needsOtherHelm(err, renderer.Helm4))
		default:
			t.Refusal = refuse(apply.Unusable(err))
		}
		t.Refusal.Action = step.Action
		t.Refusal.Rendered, _ = renderer.Draw(0)
		return nil
	}
	return nil
}

func otherHelmAccepts(renderer render.Renderer) bool {
	renderer.Helm4 = !renderer.Helm4
	_, err := renderer.Draw(0)
	return err == nil && renderer.Vet() == nil
}

// needsOtherHelm is the finding for a chart that only one major version of Helm refuses.
func needsOtherHelm(cause error, refusedByHelm4 bool) result.Finding {
	own, other := 3, 4
	if refusedByHelm4 {
		own, other = other, own
	}
	finding := apply.Unusable(cause)
	const fix = "the chart renders with Helm %d, and this engine uses Helm %d. Support both, or leave the engine out with --engines."
	finding.Fix = fmt.Sprintf(fix, other, own)
	return finding
}
