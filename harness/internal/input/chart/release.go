package chart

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
}

// Capabilities is what templates see of the cluster.
type Capabilities struct {
	Kubernetes string
	// APIVersions are served beside those that are built into that version of Kubernetes.
	APIVersions []string
}
