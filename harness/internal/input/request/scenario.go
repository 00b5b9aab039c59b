package request

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// scenario writes down a trial's steps. Its paths are relative to the config file, apart from its chart's.
func (c *Prepared) scenario(t Trial, ci map[string]any, rules []checkconfig.Rule) (*scenario.Scenario, error) {
	s, name := t.subject, t.Script.Name
	values, err := c.values(ci, rules)
	if err != nil {
		return nil, err
	}
	install, upgrade := scenario.Deploy{Values: values}, scenario.Deploy{Values: values}
	changes := c.upgradeSettings()
	if len(changes) > 0 {
		if upgrade.Values, err = withSettings(script.Merge(values), changes); err != nil {
			return nil, err
		}
	}
	if s.earlier != nil {
		install.Chart = earlierKey
	}
	// A new version may replace the pods, and so hide what a change of values does by itself.
	if s.raised != nil && (len(changes) == 0 || s.earlier != nil) {
		upgrade.Version = s.raised.Version
	}
	written := &scenario.Scenario{
		APIVersion: scenario.APIVersion, Name: name, File: c.config.File, Chart: s.ref.Chart, Repo: s.ref.Repo, ChartVersion: s.ref.Version,
		StandIn: c.Options.StandIn, SkipSchemaValidation: c.Options.SkipSchemaValidation, PodSecurity: c.Request.PodSecurity,
	}
	for _, rule := range slices.Concat(rules, []checkconfig.Rule{{Release: c.Request.Release, Namespace: c.Request.Namespace}}) {
		written.Release, written.Namespace = cmp.Or(rule.Release, written.Release), cmp.Or(rule.Namespace, written.Namespace)
		written.Unready, written.Requests = append(written.Unready, rule.Unready...), append(written.Requests, rule.Requests...)
		for _, prerequisite := range rule.Prerequisites {
			if prerequisite.Chart != "" && prerequisite.Release == "" {
				prerequisite.Release = script.ReleaseName(strings.TrimSuffix(path.Base(prerequisite.Chart), ".tgz"))
			}
			written.Steps = append(written.Steps, scenario.Step{Apply: &prerequisite})
		}
	}
	for _, action := range checkconfig.Steps() {
		if !c.takes(s, action) {
			continue
		}
		if action == result.Test {
			hasTests := c.hasTests(t, written, values)
			if s.defined == nil { // a repository's releases are too many
				c.tested[s.name] = c.tested[s.name] || hasTests
			}
			if !hasTests {
				continue
			}
		}
		step := stepOf(action, install, upgrade)
		if action == result.Install {
			step.Engine = c.installer(len(written.Unready) > 0)
		}
		for _, rule := range rules {
			for _, before := range rule.Before[string(action)] {
				written.Steps = append(written.Steps, before.Step())
			}
			step.During = append(step.During, rule.During[string(action)]...)
		}
		if written.Steps = append(written.Steps, step); c.Request.OnCluster {
			written.Steps = append(written.Steps, dataSteps(action, rules)...)
		}
	}
	return written, nil
}

// The names of the steps that test an application's own data.
const seedStep, verifyStep = "seed", "verify"

// dataSteps follow an action. The install is verified too, so that a later miss is that step's doing.
func dataSteps(action result.Action, rules []checkconfig.Rule) []scenario.Step {
	var seeds, verifications []scenario.Step
	for _, rule := range rules {
		seeds = append(seeds, lists.Map(rule.Seed, func(exec scenario.Exec) scenario.Step { return scenario.Step{Name: seedStep, Exec: &exec} })...)
		verifications = append(verifications, lists.Map(rule.Verify, func(exec scenario.Exec) scenario.Step { return scenario.Step{Name: verifyStep, Exec: &exec} })...)
	}
	switch action {
	case result.Install:
		return append(seeds, verifications...)
	case result.Uninstall:
		return nil
	}
	return verifications
}

// markDataSteps tells a run which steps dataSteps gave.
func markDataSteps(p *script.Script) {
	var latest result.Action
	for i := range p.Steps {
		step := &p.Steps[i]
		if step.Action.ByEngine() {
			latest = step.Action
		}
		step.Seeds, step.Verifies = step.Title != "" && latest == result.Install, step.Title == verifyStep
	}
}

// hasTests holds too for a chart that only a cluster can render.
func (c *Prepared) hasTests(t Trial, written *scenario.Scenario, values scenario.Values) bool {
	renderer, err := c.installOf(t, written, t.subject.chart, values)
	if err != nil {
		return true
	}
	objects, err := renderer.Draw(0)
	order := lifecycle.HelmOrder()
	return err != nil || slices.ContainsFunc(objects, func(o manifest.Object) bool {
		return order.IsHook(o) && order.Runs(o, result.Test, lifecycle.Main)
	})
}

func stepOf(action result.Action, install, upgrade scenario.Deploy) scenario.Step {
	return map[result.Action]scenario.Step{
		result.Install: {Install: &install}, result.Upgrade: {Upgrade: &upgrade}, result.Interrupt: {Interrupt: &upgrade},
		result.Redeploy: {Redeploy: &scenario.Plain{}}, result.Test: {Test: &scenario.Plain{}},
		result.Rollback: {Rollback: &scenario.Plain{}}, result.Uninstall: {Uninstall: &scenario.Plain{}},
	}[action]
}

func (c *Prepared) noteUntested() {
	untested := lists.Filter(slices.Sorted(maps.Keys(c.tested)), func(name string) bool { return !c.tested[name] })
	if len(untested) == 1 {
		c.Note("%s has no test hook, so there is no test step.", untested[0])
	} else if len(untested) > 1 {
		c.Note("%s have no test hook, so they have no test step.", words.Few(untested))
	}
}
