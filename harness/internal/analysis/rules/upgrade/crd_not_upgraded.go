package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func crdNotUpgraded() rules.Rule {
	return rules.Rule{
		ID: "crd-not-upgraded", Severity: result.Warning,
		Cause:   "An upgrade did not update a CRD in crds/, or did not create a new one. The API server drops any field that the old CRD does not have.",
		Engines: "Helm, and Flux with the policy Skip. Argo CD applies crds/ on every upgrade, and so does Flux by default.",
		Fix:     "run kubectl apply --server-side on crds/ before each upgrade. You can also move the CRDs to templates/ with helm.sh/resource-policy: keep, but existing releases must then adopt them, as crd-moved explains.",
		Find: func(e evidence.Evidence) []rules.Finding {
			if !e.Redeploys() || e.Claim == "" || e.Undone {
				return nil
			}
			var found []rules.Finding
			for _, crd := range e.Where(func(o manifest.Object) bool { return o.FromCRDs }) {
				earlier, known := e.Previous.Find(crd.Ref)
				switch f := rules.About(crd.Ref).Citing(evidence.Having(e.Events, timeline.Claimed)); {
				case !e.Live.Has(crd.Ref):
					found = append(found, f.Say("%s is new in this chart, but this %s did not create it.", evidence.At(crd), e.Action))
				case known && earlier.Digest != crd.Digest && !e.Events.Has(crd.Ref, timeline.Changed):
					found = append(found, f.Say("%s has changed in this chart, but this %s did not update it.", evidence.At(crd), e.Action))
				}
			}
			return found
		},
	}
}
