package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

func crdDeleted() rules.Rule {
	return rules.Rule{
		ID: "crd-deleted", Severity: result.Warning, Varies: "info once it has happened",
		Cause:   "An upgrade deletes a CRD, because the chart no longer has it. That deletes all its resources, in every namespace.",
		Engines: "Helm and Flux, for a CRD in templates/. Argo CD deletes no CRD.",
		Fix:     "if anyone may still have such resources, first deploy the CRD with the annotations " + protection + ".",
		Find: func(e facts.Step) []rules.Finding {
			crds := departedCRDs(e, func(crd manifest.Object) bool { return wasDeleted(e, crd.Ref) })
			if len(crds) == 0 {
				return nil
			}
			return []rules.Finding{citingDeletion(e, explainDeletedCRDs(e.Action, crds), crds.Refs()...).As(result.Info)}
		},
		Predict: func(p facts.Prediction) []rules.Finding {
			crds := departedCRDs(p.Step, func(crd manifest.Object) bool { return wouldPrune(p, crd) })
			if len(crds) == 0 {
				return nil
			}
			return []rules.Finding{explainDeletedCRDs(p.Action, crds)}
		},
	}
}

// departedCRDs leaves a kept one to object-lost.
func departedCRDs(e facts.Step, deleted func(manifest.Object) bool) manifest.Manifest {
	if !upgrades(e) {
		return nil
	}
	return slices.DeleteFunc(departed(e), func(o manifest.Object) bool { return o.Ref.Kind() != crdKind || o.Keep || !deleted(o) })
}

func explainDeletedCRDs(action result.Action, crds manifest.Manifest) rules.Finding {
	return rules.About(crds.Refs()...).Say("This %s deletes %s, which the chart no longer has.", action, rules.Few(crds.Refs())).Say(takesResources)
}
