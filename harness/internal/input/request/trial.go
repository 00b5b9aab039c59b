package request

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// earlierKey stands in a scenario for the chart to upgrade from.
const earlierKey = "(the earlier chart)"

func (c *Prepared) newTrial(s *subject, valuesFile string, choice registry.Choice) Trial {
	rules := s.rules(c.config.Rules, valuesFile, choice.ID)
	name := strings.TrimSpace(s.name + " " + valuesFile)
	t := Trial{subject: s, Trial: trial.Trial{
		Script: &script.Script{Name: name, Steps: []script.Step{{Action: result.Install}}}, Choice: choice,
		Command: []string{"check", source.WithoutPassword(s.ref.Chart)}, ChartFolder: trial.FolderOf(s.ref.Chart),
		Chart: source.WithoutPassword(s.ref.Chart), ValuesFile: valuesFile,
	}}
	if len(c.accepted) > 0 {
		rules = append(rules, checkconfig.Rule{Accept: c.accepted})
	}
	t.reviewer = &reviewer{plans: c.Request.Plans, rules: rules, failOn: result.Severity(c.Request.FailOn), origin: s.origin, definedIn: s.definedIn}
	t.Review = t.reviewer.review
	if s.origin != "" && (s.defined == nil || !s.defined.retires) {
		t.Script.Name, t.Script.FreshName = name+" from "+s.origin, name
	}
	if valuesFile != "" {
		t.Command = append(t.Command, "--only=* "+valuesFile)
	}
	if s.defined != nil {
		t.Script.Secrets = s.defined.secrets
		t.Chart, t.Command = s.defined.Chart.Shown, []string{"check", "--only=" + s.defined.Name}
		for _, lender := range lists.Unique(s.defined.lenders) {
			t.Command = append(t.Command, "--only="+lender)
		}
		if c.Request.Changed && len(c.Request.UpgradeFrom) == 0 && c.Request.upgrades() {
			t.Command = append(t.Command, "--upgrade-from="+mergeBase)
		}
		if !s.defined.inRepository {
			t.ChartFolder = ""
		}
	}
	return t
}

// rulesIn lists those that apply to the trial.
func (t Trial) rulesIn(all ...checkconfig.Rule) []checkconfig.Rule {
	return t.subject.rules(all, t.ValuesFile, engine.ParseID(t.Choice.Listed))
}

func refuse(finding result.Finding) *trial.Refusal { return &trial.Refusal{Finding: finding} }

// addRefused reports on every engine why a chart cannot be run.
func (c *Prepared) addRefused(s *subject, refusal result.Finding, choices []registry.Choice) {
	for _, choice := range choices {
		t := c.newTrial(s, "", choice)
		t.Refusal = refuse(refusal)
		c.Trials = append(c.Trials, t)
	}
}

func (c *Prepared) addTrial(s *subject, valuesFile string, choice registry.Choice) error {
	t := c.newTrial(s, valuesFile, choice)
	rules := t.reviewer.rules
	defer func() { c.Trials = append(c.Trials, t) }()
	if t.Skipped = skipReason(rules); t.Skipped != "" {
		return nil
	}
	if t.Refusal = s.obstacle; t.Refusal != nil {
		return nil
	}
	ci, err := chart.ReadValuesFile("ci/"+valuesFile, s.ci[valuesFile])
	if err != nil {
		t.Refusal = refuse(apply.Unusable(err))
		return nil
	}
	if s.live != nil {
		ci = s.storedValues
	}
	loaded := map[source.Ref]*chart.Chart{s.ref: s.chart, {Chart: earlierKey}: s.earlier}
	if t.scenario, err = c.writeScenario(t, ci, rules); err != nil {
		return err
	}
	if s.defined != nil {
		maps.Copy(loaded, s.defined.charts)
		// A scenario cannot name a registry's tag.
		loaded[source.Ref{Chart: s.ref.Chart, Repo: s.ref.Repo, Version: s.ref.Version}] = s.chart
	}
	planned, err := script.New(script.Files{Scenario: t.scenario, Loaded: loaded, Raised: s.raised})
	if err != nil {
		return err
	}
	planned.FreshName, t.Script = t.Script.FreshName, planned
	for i, step := range t.Script.Steps {
		t.Script.Steps[i].Earlier = s.earlier != nil && step.Action == result.Install
	}
	if c.Request.Plans {
		markPlanned(t.Script, s)
	}
	markDataSteps(t.Script)
	t.Script.Watch, t.Script.EndsEarly, t.Script.CountsRequests = c.Request.Watch, true, true
	// No engine that waits could ever succeed beside a workload that stays unready.
	if len(t.Script.Unready) > 0 && !c.Options.StandIn {
		t.Choice.ID = registry.WithoutWait(t.Choice.ID)
	}
	if skipSteps(t.Script, rules); s.defined != nil {
		s.defined.configure(t.Script, c.Request.OnCluster)
	}
	t.Trial = t.ServedBy(c.serve)
	c.supplyCRDs(&t)
	t.Script.Halts, t.Group, t.ValueFlags = true, t.Script.Name+t.Script.Digest, c.valueFlags
	err = c.vet(&t)
	t.reviewer.installsEarlier = s.earlier != nil && t.Refusal == nil
	c.reviewValues(&t, ci)
	return err
}

// writeScenario takes a definition for a rule below all others, with its values in the place of a ci/ file's.
func (c *Prepared) writeScenario(t Trial, ci map[string]any, rules []checkconfig.Rule) (_ *scenario.Scenario, err error) {
	d := t.subject.defined
	if d != nil {
		ci, rules = d.values, slices.Insert(slices.Clone(rules), 0, checkconfig.Rule{Release: d.ReleaseName, Namespace: d.Namespace})
		// The user's prerequisites, such as CRDs, may be what those of the repository need.
		rules = append(rules, checkconfig.Rule{Prerequisites: d.prerequisites, Before: map[string][]checkconfig.Action{string(result.Upgrade): d.beforeUpgrade}})
	}
	if t.scenario, err = c.scenario(t, ci, rules); err != nil {
		return nil, err
	}
	if t.subject.earlier == nil {
		return t.scenario, nil
	}
	install := slices.IndexFunc(t.scenario.Steps, func(step scenario.Step) bool { return step.Install != nil })
	t.scenario.Steps[install].Install.Values, err = c.earlierValues(t, ci, rules)
	return t.scenario, err
}

// skipReason is empty unless a rule leaves out the whole run.
func skipReason(rules []checkconfig.Rule) string {
	for _, rule := range rules {
		if rule.Skip != nil && len(rule.Skip.Steps) == 0 {
			return rule.Skip.Reason
		}
	}
	return ""
}

func skipSteps(p *script.Script, rules []checkconfig.Rule) {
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
