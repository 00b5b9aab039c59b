package helm4

import (
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// Semantics is what Helm 4 does with a chart.
func Semantics(id engine.ID, _ chart.Release) lifecycle.Semantics {
	s := lifecycle.Semantics{
		Order: lifecycle.HelmOrder(), Helm4: true, StoresRelease: true, Prunes: true,
		WaitsForJobs: id.Options.Has(helmsdk.Jobs), Replaces: id.Options.Has(helmsdk.Force),
		ServerSideApply: helmsdk.ServerSideApply(id.Options) != "false", KeepsApplyMethod: helmsdk.ServerSideApply(id.Options) == "auto",
	}
	switch {
	case id.Options.Has(helmsdk.Legacy):
		s.Wait = lifecycle.LegacyWait
	case !id.Options.Has(helmsdk.NoWait):
		s.Wait = lifecycle.StatusWait
	}
	return s
}
