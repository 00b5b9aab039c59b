// Package scenario is the format of a scenario file: a chart, steps, and what each engine does.
// Read files with harness.Load, which checks them.
package scenario

import (
	"io/fs"
	"time"
)

// APIVersion is the version of the format.
const APIVersion = "seatrial/v1"

// Scenario is a chart, the steps to take with it, and what to expect of each.
type Scenario struct {
	APIVersion  string `yaml:"apiVersion"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// Links are public reports of the problem.
	Links []string `yaml:"links"`
	// Labels group scenarios into suites.
	Labels []string `yaml:"labels"`
	// Chart is a chart's folder or archive, relative to File, or one that Helm can fetch: repo/name, oci://, or a name in Repo.
	Chart string `yaml:"chart"`
	// Repo and ChartVersion are Helm's --repo and --version for Chart.
	Repo         string `yaml:"repo"`
	ChartVersion string `yaml:"chartVersion"`
	// Release defaults to the chart's name, and Namespace to a new one for each run.
	Release   string `yaml:"release"`
	Namespace string `yaml:"namespace"`
	// PodSecurity is the level that the release's namespace enforces at least: baseline or restricted.
	PodSecurity string `yaml:"podSecurity"`
	// Engines defaults to helm3, helm4, flux and argocd.
	Engines []string `yaml:"engines"`
	// Values lie under the values of every step.
	Values Values `yaml:"values"`
	// ValuesFiles lie under Values, and are relative to File.
	ValuesFiles []string `yaml:"valuesFiles"`
	// Set holds arguments of Helm's --set, which go over the values of every step.
	Set []string `yaml:"set"`
	// SkipSchemaValidation is Helm's flag of that name, on every engine.
	SkipSchemaValidation bool `yaml:"skipSchemaValidation"`
	// StandIn runs the actor in the place of each container's program.
	StandIn bool `yaml:"standIn"`
	// Addresses is true unless set. False leaves LoadBalancers and Ingresses with no address, as a bare cluster does.
	Addresses *bool `yaml:"addresses"`
	// Sealed marks a scenario whose pods dial addresses that nothing has. It is skipped on a cluster that is not seatrial's own.
	Sealed bool `yaml:"sealed"`
	// Unready lists workloads that stay unready by design, and do not count against the release's health.
	Unready []string `yaml:"unready"`
	// Requests change how some Services are asked, where a step counts requests.
	Requests []Request `yaml:"requests"`
	// Timeout and Patience hold for each step that sets none.
	Timeout  time.Duration `yaml:"timeout"`
	Patience time.Duration `yaml:"patience"`
	Steps    []Step        `yaml:"steps"`

	// File is where the scenario was read from. If empty, charts are relative to the working directory.
	File string `yaml:"-"`
	// FS holds File and the charts. If nil, they are on disk.
	FS fs.FS `yaml:"-"`
}

// Request says how to ask a Service, or leaves it out.
type Request struct {
	// Object is the Service. Its name may hold wildcards.
	Object string `yaml:"object"`
	// Path is asked with GET, on Port or else on every port. A status from 400 up is then a failure.
	Path string `yaml:"path"`
	Port int32  `yaml:"port"`
	Skip bool   `yaml:"skip"`
}

// Values are a chart's values, as in a file given to Helm's -f.
type Values map[string]any

// Step is exactly one action, and what to expect of it.
type Step struct {
	// Name stands for the step in reports, in the place of its action.
	Name string `yaml:"name"`

	Install   *Deploy `yaml:"install"`
	Upgrade   *Deploy `yaml:"upgrade"`
	Redeploy  *Plain  `yaml:"redeploy"`
	Rollback  *Plain  `yaml:"rollback"`
	Test      *Plain  `yaml:"test"`
	Uninstall *Plain  `yaml:"uninstall"`
	// Interrupt is an upgrade that is killed half-way, and then tried again. Where there is no release yet, it is an install.
	Interrupt *Deploy `yaml:"interrupt"`

	Apply   *Apply  `yaml:"apply"`
	Patch   *Patch  `yaml:"patch"`
	Scale   *Scale  `yaml:"scale"`
	Delete  *Target `yaml:"delete"`
	Restart *Target `yaml:"restart"`
	Hold    *Hold   `yaml:"hold"`
	Exec    *Exec   `yaml:"exec"`

	// Engine takes this step in the place of the run's own engine. Where the engine changes, the release is handed over.
	Engine string `yaml:"engine"`

	// During lists what to do while an engine is at work on this step.
	During []During `yaml:"during"`

	// Timeout is the time for each wait of the engine, and for the release to become healthy.
	Timeout time.Duration `yaml:"timeout"`
	// Patience ends a wait after this long with no progress, while a finding names the blocker.
	Patience time.Duration `yaml:"patience"`

	// Expect holds for each engine that Except does not name.
	// If nil, the step is expected to succeed if it has a claim, and to be healthy if it has a reality.
	Expect *Expectation `yaml:"expect"`
	// Except replaces Expect whole, for exactly the engine string of its key. A key may also name a range of versions,
	// as "helm@<3.19" and "argocd@>=3.3+auto" do, and then goes before the key without one.
	Except map[string]Expectation `yaml:"except"`
}

// Plain is an action that takes no settings.
type Plain struct{}

// Deploy is an install or an upgrade, interrupted or not.
type Deploy struct {
	// Chart replaces the scenario's chart for this step.
	Chart string `yaml:"chart"`
	// Revision deploys a chart on disk as it was at this revision of its git repository, and ChartVersion this version of a fetched one.
	Revision     string `yaml:"revision"`
	ChartVersion string `yaml:"chartVersion"`
	// Version deploys a copy of the chart with this version in its Chart.yaml.
	Version string `yaml:"version"`
	// Values are merged over the scenario's. Those of earlier steps do not carry over.
	Values Values `yaml:"values"`
}
