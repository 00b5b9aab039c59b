package helm4

import (
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Semantics is what Helm 4 does with a chart.
func Semantics(id engine.ID) manifest.Semantics {
	s := manifest.Semantics{
		Order: manifest.HelmOrder(), Helm4: true, StoresRelease: true, Prunes: true,
		WaitsForJobs: id.Options.Has(helmsdk.Jobs), Replaces: id.Options.Has(helmsdk.Force),
		ServerSideApply: helmsdk.ServerSideApply(id.Options) != "false", KeepsApplyMethod: helmsdk.ServerSideApply(id.Options) == "auto",
	}
	switch {
	case id.Options.Has(helmsdk.Legacy):
		s.Wait = manifest.LegacyWait
	case !id.Options.Has(helmsdk.NoWait):
		s.Wait = manifest.StatusWait
	}
	return s
}
