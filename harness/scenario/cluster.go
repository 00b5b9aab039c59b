package scenario

import "time"

// Apply puts objects in the run's namespace by server-side apply, outside the release, and waits until they are healthy.
type Apply struct {
	// Manifests are the objects themselves.
	Manifests []map[string]any `yaml:"manifests"`
	// Files hold objects, and are relative to the scenario's file.
	Files []string `yaml:"files"`
	// Chart is rendered with Values as helm template would. Its hooks are applied like any other object.
	Chart  string `yaml:"chart"`
	Values Values `yaml:"values"`
	// ValuesFiles lie under Values, and are relative to the scenario's file.
	ValuesFiles []string `yaml:"valuesFiles"`
	// Repo and ChartVersion are Helm's --repo and --version for Chart.
	Repo         string `yaml:"repo"`
	ChartVersion string `yaml:"chartVersion"`
	// Release, if set, has Helm 3 install Chart under that name, with its hooks, and wait for it.
	Release string `yaml:"release"`
	// Namespace replaces the run's.
	Namespace string `yaml:"namespace"`
}

// Target is a live object, written "Kind/name".
type Target struct {
	Object string `yaml:"object"`
}

// Patch changes a live object, as kubectl patch does: by a strategic merge, or for a custom resource by a JSON merge.
type Patch struct {
	Object string         `yaml:"object"`
	With   map[string]any `yaml:"with"`
}

// Scale sets a live workload's replicas, as kubectl scale does.
type Scale struct {
	Object   string `yaml:"object"`
	Replicas *int32 `yaml:"replicas"`
}

// Hold watches for a time, and then judges the release.
type Hold struct {
	For time.Duration `yaml:"for"`
}

// Exec runs a command in a pod, as kubectl exec does. A command that fails is a miss.
type Exec struct {
	// Object is a Pod, or a workload, of which one running pod is taken.
	Object string `yaml:"object"`
	// Container may be left out for a pod that has one.
	Container string   `yaml:"container"`
	Command   []string `yaml:"command"`
	// Output, if set, is a regular expression that must match somewhere in the command's standard output.
	Output string `yaml:"output"`
}

// During is exactly one action on the cluster, taken once, as soon as an event of the step has been seen.
type During struct {
	// When is an event, such as "Pod/vault-0 started".
	When string `yaml:"when"`

	Apply   *Apply  `yaml:"apply"`
	Patch   *Patch  `yaml:"patch"`
	Scale   *Scale  `yaml:"scale"`
	Delete  *Target `yaml:"delete"`
	Restart *Target `yaml:"restart"`
	Exec    *Exec   `yaml:"exec"`
}
