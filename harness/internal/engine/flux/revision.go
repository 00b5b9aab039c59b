package flux

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/engine"
)

// revision is what a source would call this version of the chart.
func revision(options engine.Options, c *chart.Chart) string {
	if options.Has(oci) {
		return "sha256:" + c.Digest
	}
	return c.Version
}

// AsInstalled is the chart as helm-controller hands it to Helm. If the revision is a digest, the controller
// makes the first 12 digits the version's build metadata, so that a tag which has moved causes an upgrade.
func AsInstalled(options engine.Options, c *chart.Chart) (*chart.Chart, error) {
	if c == nil || !options.Has(oci) {
		return c, nil
	}
	version, _, _ := strings.Cut(c.Version, "+")
	return c.WithVersion(version + "+" + c.Digest[:12])
}
