package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// CRDs lists those by which the API server judges the step's custom resources, each once.
func (e Step) CRDs() manifest.Manifest {
	return slices.Concat(e.UntouchedCRDs, e.Manifest, e.Supplied).CRDs()
}

// Untouched lists those of the cluster's CRDs that the step does not write, whatever the chart has in their place.
func (p Prediction) Untouched(crds manifest.Manifest) manifest.Manifest {
	written := map[string]bool{}
	for _, crd := range p.Manifest.CRDs() {
		written[crd.Body.GetName()] = p.Deploys() && p.sends(crd) && (!crd.FromCRDs || p.overwritesCRDs())
	}
	return lists.Filter(crds, func(crd manifest.Object) bool { return !written[crd.Body.GetName()] })
}

// overwritesCRDs reports whether a CRD of crds/ takes the place of one that the cluster has.
func (p Prediction) overwritesCRDs() bool {
	switch {
	case p.Action == result.Install && p.Semantics.ServerSideApply:
		return true
	case p.Action == result.Rollback && p.Semantics.RollsBack():
		return false
	}
	return p.Semantics.CRDs == lifecycle.ReplaceCRDs || p.Semantics.CRDs == lifecycle.ManageCRDs
}
