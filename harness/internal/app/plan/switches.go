package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// mostSwitches bounds how many are tried for one finding.
const mostSwitches = 40

// switchFinder looks for a switch of the chart's own that avoids a finding, by planning the same change with it flipped.
type switchFinder struct {
	prepared *request.Prepared
	// known has the advice for each cause in each chart, which many engines and releases may share.
	known map[string]string
}

// name adds such a switch to the fix of each finding that stands in a step's plan.
func (s switchFinder) name(ctx context.Context, t request.Trial, step result.Step) {
	if step.Plan == nil || step.Action != result.Upgrade {
		return
	}
	for i, f := range step.Findings {
		if !f.Counts() || !slices.ContainsFunc(step.Plan.Consequences, func(c result.Consequence) bool { return c.Finding == f.ID }) {
			continue
		}
		key := fmt.Sprintln(t.Chart, f.ID, f.Template, f.Objects[0].Kind())
		if _, isKnown := s.known[key]; !isKnown {
			s.known[key] = s.find(ctx, t, step, f)
		}
		step.Findings[i].Fix = s.known[key] + f.Fix
	}
}

// find is empty if no switch will do. Otherwise it ends where the finding's own fix can go on.
func (s switchFinder) find(ctx context.Context, t request.Trial, step result.Step, f result.Finding) string {
	renderer := s.prepared.Upgrading(t)
	values, err := renderer.MergedValues()
	if err != nil {
		return ""
	}
	template, tries := renderer.Chart.Name+"/"+f.Template, 0
	for _, value := range flow.Of(renderer.Chart).Values {
		keys := lists.Map(value.Path.Steps(), func(step flow.Step) string { return step.Key })
		given, _ := chart.AddressOf(keys...).In(values)
		isOn, isSwitch := given.(bool)
		if !isSwitch || !slices.Contains(value.Templates, template) {
			continue
		}
		if tries++; tries > mostSwitches || ctx.Err() != nil {
			break
		}
		varied, err := s.prepared.Vary(t, request.Variation{Upgrade: []request.Assignment{request.Assign(keys, !isOn)}})
		if err != nil {
			continue
		}
		run := lint.Sketch(varied.Trials[0].Trial, varied.Options, varied.Cluster)
		if avoids(run.Steps[len(run.Steps)-1], step, f) {
			return fmt.Sprintf("set %s to %t, which avoids this. Or ", chart.AddressOf(keys...), !isOn)
		}
	}
	return ""
}

// avoids holds if a step is without a finding of the original, and neither has a new one nor deletes or drops anything more.
func avoids(step, original result.Step, f result.Finding) bool {
	isLike := func(one result.Finding) func(result.Finding) bool {
		return func(other result.Finding) bool { return other.ID == one.ID && slices.Equal(other.Objects, one.Objects) }
	}
	if step.Plan == nil || slices.ContainsFunc(step.Findings, func(other result.Finding) bool {
		return isLike(f)(other) || other.Severity != result.Info && !slices.ContainsFunc(original.Findings, isLike(other))
	}) {
		return false
	}
	// To turn off the object that is refused is no cure.
	isThere := slices.Contains(step.Rendered, f.Objects[0]) || !slices.Contains(original.Rendered, f.Objects[0])
	return isThere && len(lists.Common(going(step.Plan), going(original.Plan))) == len(going(step.Plan))
}

func going(plan *result.Plan) []timeline.Ref {
	own := lists.Filter(plan.Consequences, func(c result.Consequence) bool {
		return c.Outcome == result.OutcomeDeleted || c.Outcome == result.OutcomeLeft
	})
	return lists.Map(own, func(c result.Consequence) timeline.Ref { return c.Object })
}
