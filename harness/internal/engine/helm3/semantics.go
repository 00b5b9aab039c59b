package helm3

import (
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Semantics is what Helm 3 does with a chart.
func Semantics(id engine.ID) manifest.Semantics {
	s := manifest.Semantics{
		Order: manifest.HelmOrder(), StoresRelease: true, Prunes: true,
		WaitsForJobs: id.Options.Has(helmsdk.Jobs), Replaces: id.Options.Has(helmsdk.Force),
	}
	if !id.Options.Has(helmsdk.NoWait) {
		s.Wait = manifest.LegacyWait
	}
	return s
}
