package argocd

import (
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
)

func semantics(id engine.ID) manifest.Semantics {
	s := manifest.Semantics{
		Order: Order(), AlwaysInstalls: true, Prunes: true, CRDs: manifest.ManageCRDs,
		ServerSideApply: id.Options.Has(ssa), KeepsLastApplied: !id.Options.Has(ssa), SelfHeals: id.Options.Has(selfHeal),
	}
	if !id.Options.Has(noWait) {
		s.Wait, s.WaitsForJobs = manifest.HealthWait, true
	}
	return s
}
