package chart

import (
	"encoding/json"
)

// Release describes a release as it should be. Rendering, scripts and engines all take this one description.
type Release struct {
	Name      string
	Namespace string
	Chart     *Chart
	Values    Values
	// Revision 1 is an install, and any later one an upgrade.
	Revision int
	// SkipSchema turns off the check of the values against the chart's schema.
	SkipSchema bool
	// Helm4 renders with Helm 4, whose template functions and capabilities differ from Helm 3's.
	Helm4 bool
	// Settings are the user's own, if the release comes from a GitOps repository.
	Settings Settings
	// Reuses is the stored release, in an upgrade with --reuse-values. Helm finds that itself, so only a rendering needs it.
	Reuses *Release
}

// Capabilities is what templates see of the cluster.
type Capabilities struct {
	Kubernetes string
	// APIVersions are served beside those that are built into that version of Kubernetes.
	APIVersions []string
}

// Settings are the fields of a user's own HelmRelease or Application. An engine lays those of its kind over what it would write.
// They hold no source, values, names or destination: the rest of the Release says those.
type Settings struct {
	// HelmRelease is a part of a HelmRelease's spec, such as install, upgrade, timeout, waitStrategy, driftDetection and postRenderers.
	HelmRelease json.RawMessage
	// Application is a part of an Application's spec, such as syncPolicy, ignoreDifferences and source.helm.skipCrds.
	Application json.RawMessage
	// Kustomizations is a list of those that edit the rendered chart, one after another. They name no file, and no engine on a cluster takes them.
	Kustomizations json.RawMessage
}
