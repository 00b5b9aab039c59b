package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/chart/source"
	"github.com/seatrial/seatrial/harness/internal/config/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/internal/runner/plan"
	"github.com/seatrial/seatrial/harness/result"
)

// earlierKey stands in a scenario for the chart to upgrade from.
const earlierKey = "(the earlier chart)"

// anyNamespace stands for the namespace of a run that has not begun.
const anyNamespace = "seatrial"

func (c *Check) newTrial(s *subject, valuesFile string, choice registry.Choice, rules []checkconfig.Rule) trial {
	name := strings.TrimSpace(s.name + " " + valuesFile)
	t := trial{subject: s, Entry: batch.Entry{
		Plan: &plan.Plan{Name: name, Steps: []plan.Step{{Action: result.Install}}}, Choice: choice,
		Command: []string{"check", source.WithoutPassword(s.ref.Chart)}, ChartFolder: batch.FolderOf(s.ref.Chart),
		Chart: source.WithoutPassword(s.ref.Chart), ValuesFile: valuesFile, Review: review(rules, result.Severity(c.request.FailOn)),
	}}
	if valuesFile != "" {
		t.Command = append(t.Command, "--only=* "+valuesFile)
	}
	return t
}

// addRefused reports a chart that cannot be read on every engine.
func (c *Check) addRefused(s *subject, cause error) {
	for _, choice := range c.engines("") {
		t := c.newTrial(s, "", choice, c.config.For(s.name, "", choice.ID))
		t.Refusal = new(apply.Unusable(cause))
		c.trials = append(c.trials, t)
	}
}

func (c *Check) addTrial(s *subject, valuesFile string, choice registry.Choice) error {
	rules := c.config.For(s.chart.Name, valuesFile, choice.ID)
	t := c.newTrial(s, valuesFile, choice, rules)
	defer func() { c.trials = append(c.trials, t) }()
	for _, rule := range rules {
		if rule.Skip != nil && len(rule.Skip.Steps) == 0 {
			t.Skipped = rule.Skip.Reason
			return nil
		}
	}
	ci, err := chart.ReadValuesFile("ci/"+valuesFile, s.ci[valuesFile])
	if err != nil {
		t.Refusal = new(apply.Unusable(err))
		return nil
	}
	if t.scenario, err = c.scenario(s, t.Plan.Name, ci, rules); err != nil {
		return err
	}
	if err := c.keepEarlierValues(t, rules); err != nil {
		return err
	}
	loaded := map[source.Ref]*chart.Chart{s.ref: s.chart, {Chart: earlierKey}: s.earlier}
	if t.Plan, err = plan.New(plan.Files{Scenario: t.scenario, Loaded: loaded, Raised: s.raised}); err != nil {
		return err
	}
	t.Plan.Halts, t.Group = true, t.Plan.Name+t.Plan.Digest
	// No engine that waits could ever succeed beside a workload that stays unready.
	if len(t.Plan.Unready) > 0 && !c.options.StandIn {
		t.Choice.ID = registry.WithoutWait(t.Choice.ID)
	}
	skipSteps(t.Plan, rules)
	return c.vet(&t)
}

func skipSteps(p *plan.Plan, rules []checkconfig.Rule) {
	for _, rule := range rules {
		for i, step := range p.Steps {
			// A rollback has nothing to go back from without the upgrade.
			if rule.Skip != nil && (slices.Contains(rule.Skip.Steps, string(step.Action)) ||
				step.Action == result.Rollback && slices.Contains(rule.Skip.Steps, string(result.Upgrade))) {
				p.Skip(i, rule.Skip.Reason)
			}
		}
	}
}

// vet renders once for all the engines that get the same values.
func (c *Check) vet(t *trial) error {
	if twin := slices.IndexFunc(c.trials, func(other trial) bool { return other.Group == t.Group }); twin >= 0 {
		t.Refusal, t.Rendered = c.trials[twin].Refusal, c.trials[twin].Rendered
		return nil
	}
	for _, step := range t.Plan.Steps {
		isNew := step.Action == result.Install || step.Action == result.Upgrade && t.subject.earlier != nil
		if !isNew {
			continue
		}
		release := t.Plan.ReleaseOf(step, cmp.Or(t.Plan.Namespace, anyNamespace))
		release.Revision = 1
		err := release.Vet(c.cluster)
		switch _, unreachable := errors.AsType[*chart.UnreachableSchema](err); {
		case unreachable || errors.Is(err, chart.ErrTooLarge):
			return err
		case err != nil && step.Chart == t.subject.earlier:
			return fmt.Errorf("the chart of --upgrade-from cannot be installed with %s: %w", cmp.Or(t.ValuesFile, "these values"), err)
		case err != nil:
			t.Refusal = new(apply.Unusable(err))
			t.Rendered, _ = release.Render(c.cluster)
			return nil
		}
	}
	return nil
}
