package helm4

import (
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
)

// Semantics is what Helm 4 does with a chart.
func Semantics(id engine.ID) manifest.Semantics {
	s := manifest.Semantics{
		Order: manifest.HelmOrder(), Helm4: true, ServerSideApply: true, StoresRelease: true, Prunes: true,
		WaitsForJobs: id.Options.Has(helmsdk.Jobs),
	}
	if !id.Options.Has(helmsdk.NoWait) {
		s.Wait = manifest.StatusWait
	}
	return s
}
