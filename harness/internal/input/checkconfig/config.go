// Package checkconfig is the format of .seatrial.yaml, the settings of seatrial check.
package checkconfig

import (
	"path"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// DefaultFile is read from the working directory if no other is named.
const DefaultFile = ".seatrial.yaml"

// Config is a list of rules. Each that fits a run holds for it, later ones over earlier ones.
type Config struct {
	APIVersion string `yaml:"apiVersion"`
	Rules      []Rule `yaml:"rules"`

	// File is where it was read from. Paths are relative to it.
	File string `yaml:"-"`
}

// Rule is some settings, and the runs that they are for.
type Rule struct {
	// Chart is a chart's name, ValuesFile a file's name in ci/, and Engine an engine. Each may hold wildcards, and fits all if empty.
	Chart      string `yaml:"chart"`
	ValuesFile string `yaml:"valuesFile"`
	Engine     string `yaml:"engine"`

	Values        scenario.Values    `yaml:"values"`
	Release       string             `yaml:"release"`
	Namespace     string             `yaml:"namespace"`
	Prerequisites []scenario.Apply   `yaml:"prerequisites"`
	Unready       []string           `yaml:"unready"`
	Skip          *Skip              `yaml:"skip"`
	Accept        []Acceptance       `yaml:"accept"`
	Requests      []scenario.Request `yaml:"requests"`
	// Seed runs after the install. Verify runs after that, and after every later step that leaves a release.
	Seed   []scenario.Exec `yaml:"seed"`
	Verify []scenario.Exec `yaml:"verify"`
	// Before and During are by step.
	Before map[string][]Action          `yaml:"before"`
	During map[string][]scenario.During `yaml:"during"`

	// ValuesLine is that of the key values in the file.
	ValuesLine int `yaml:"-"`
}

// Skip leaves out some steps, or with none named the whole run.
type Skip struct {
	Steps  []string `yaml:"steps"`
	Reason string   `yaml:"reason"`
}

// Acceptance lets a finding pass.
type Acceptance struct {
	Finding string `yaml:"finding"`
	// Object, if set, must match one of the finding's.
	Object string `yaml:"object"`
	Reason string `yaml:"reason"`
}

// Action is exactly one action on the cluster.
type Action struct {
	Apply   *scenario.Apply  `yaml:"apply"`
	Patch   *scenario.Patch  `yaml:"patch"`
	Scale   *scenario.Scale  `yaml:"scale"`
	Delete  *scenario.Target `yaml:"delete"`
	Restart *scenario.Target `yaml:"restart"`
	Exec    *scenario.Exec   `yaml:"exec"`
	Hold    *scenario.Hold   `yaml:"hold"`
}

// Step is the action as a scenario has it.
func (a Action) Step() scenario.Step {
	return scenario.Step{Apply: a.Apply, Patch: a.Patch, Scale: a.Scale, Delete: a.Delete, Restart: a.Restart, Exec: a.Exec, Hold: a.Hold}
}

// Steps lists those of seatrial check, in their order.
func Steps() []result.Action {
	return []result.Action{result.Install, result.Upgrade, result.Interrupt, result.Redeploy, result.Test, result.Rollback, result.Uninstall}
}

// IsFor reports whether the rule fits a run, whose chart may go by several names.
// An engine without options fits it with any, and flux fits flux-model.
func (r Rule) IsFor(charts []string, valuesFile string, id engine.ID) bool {
	engines := []string{id.String(), id.Base()}
	if id.Family == engine.FluxModel {
		engines = append(engines, string(engine.Flux), id.As(engine.Flux).String())
	}
	return Fits(r.Chart, charts...) && Fits(path.Base("/"+r.ValuesFile), "/", valuesFile) && Fits(r.Engine, engines...)
}

// Fits reports whether a pattern is empty or matches one of the names.
func Fits(pattern string, names ...string) bool {
	return pattern == "" || slices.ContainsFunc(names, func(name string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// Covers reports whether the acceptance is for that finding.
func (a Acceptance) Covers(finding result.Finding) bool {
	// Kind/name accepts the finding for every object of that kind and name.
	covers := func(ref timeline.Ref) bool {
		return timeline.Ref(a.Object).Matches(ref) || timeline.Ref(a.Object) == manifest.Short(ref)
	}
	return (a.Finding == "" && a.Object != "" || finding.Is(a.Finding)) && (a.Object == "" || slices.ContainsFunc(finding.Objects, covers))
}
