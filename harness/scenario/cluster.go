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
