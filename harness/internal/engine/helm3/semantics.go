package helm3

import (
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// Semantics is what Helm 3 does with a chart.
func Semantics(id engine.ID, _ chart.Release) lifecycle.Semantics {
	s := lifecycle.Semantics{
		Order: lifecycle.HelmOrder(), StoresRelease: true, Prunes: true,
		WaitsForJobs: id.Options.Has(helmsdk.Jobs), Replaces: id.Options.Has(helmsdk.Force),
	}
	if !id.Options.Has(helmsdk.NoWait) {
		s.Wait = lifecycle.LegacyWait
	}
	return s
}
