package flux

import (
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
)

func semantics(id engine.ID) manifest.Semantics {
	s := manifest.Semantics{
		Order: manifest.HelmOrder(), Helm4: true, ServerSideApply: true, StoresRelease: true, Prunes: true, SkipsUnchanged: true,
		Wait: manifest.StatusWait, WaitsForJobs: true, CRDs: manifest.CreateCRDs,
		AddsBuildMetadata: id.Options.Has(oci), SelfHeals: id.Options.Has(drift),
	}
	switch {
	case id.Options.Has(legacy):
		s.Wait = manifest.LegacyWait
	case id.Options.Has(noWait):
		s.Wait, s.WaitsForJobs = manifest.NoWait, false
	}
	switch {
	case id.Options.Has(skipCRDs):
		s.CRDs = manifest.SkipCRDs
	case id.Options.Has(replaceCRDs):
		s.CRDs = manifest.ReplaceCRDs
	}
	return s
}
