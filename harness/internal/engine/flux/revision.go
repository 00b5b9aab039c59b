package flux

import (
	"encoding/json"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// hasDigest reports whether the chart's version gets build metadata: under the engine's option, or from the user's own kind of source.
func hasDigest(options engine.Options, settings chart.Settings) bool {
	var own struct{ ChartRef struct{ Kind string } }
	_ = json.Unmarshal(settings.HelmRelease, &own) // configured reports it
	return options.Has(oci) || own.ChartRef.Kind == sourcev1.OCIRepositoryKind
}

// revision is what a source would call this version of the chart.
func revision(options engine.Options, release chart.Release) string {
	if hasDigest(options, release.Settings) {
		return "sha256:" + release.Chart.Digest
	}
	return release.Chart.Version
}

// AsInstalled is the chart as helm-controller hands it to Helm. If the revision is a digest, the controller
// makes the first 12 digits the version's build metadata, so that a tag which has moved causes an upgrade.
func AsInstalled(options engine.Options, release chart.Release) *chart.Chart {
	if release.Chart == nil || !hasDigest(options, release.Settings) {
		return release.Chart
	}
	return release.Chart.WithBuildMetadata()
}
