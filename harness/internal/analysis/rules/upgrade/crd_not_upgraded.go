package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var crdNotUpgraded = rules.Rule{
	ID: "crd-not-upgraded", Severity: result.Warning,
	Cause:   "An upgrade did not update a CRD in crds/, or did not create a new one. The API server drops any field that the old CRD does not have.",
	Engines: "Helm, and Flux with the policy Skip. Argo CD applies crds/ on every upgrade, and so does Flux by default.",
	Fix:     "run kubectl apply --server-side on crds/ before each upgrade. You can also move the CRDs to templates/ with helm.sh/resource-policy: keep, but existing releases must then adopt them, as crd-moved explains.",
	Find: func(e facts.Step) (found []rules.Finding) {
		if !e.Redeploys() || e.Claim == "" || e.Undone {
			return nil
		}
		for _, c := range installedCRDs(e.Changes()) {
			isStale := c.Differs() && !e.Events.Has(c.Ref, timeline.Changed)
			if isNew := !e.Live.Has(c.Ref); isNew || isStale {
				found = append(found, explainStaleCRD(e.Action, c.New, isNew).Citing(facts.Having(e.Events, timeline.Claimed)))
			}
		}
		return found
	},
	Predict: func(p facts.Prediction) (found []rules.Finding) {
		policy := p.Semantics.CRDs
		if !p.Upgrades() || policy != lifecycle.SkipCRDs && policy != lifecycle.CreateCRDs {
			return nil
		}
		supplied := p.Supplied.ByRef()
		for _, c := range installedCRDs(p.Changes()) {
			isNew := c.Old.Ref == "" && supplied[c.Ref].Ref == ""
			// One that has left templates/ is for crd-moved.
			if isNew && policy == lifecycle.SkipCRDs || c.Old.FromCRDs && c.Differs() {
				found = append(found, explainStaleCRD(p.Action, c.New, isNew))
			}
		}
		return found
	},
}

// installedCRDs lists those of the crds/ folders. Where a chart and its subchart have the same one, only the first counts.
func installedCRDs(changes facts.Changes) (crds []*facts.Change) {
	seen := map[timeline.Ref]bool{}
	for _, c := range changes.Current {
		if c.New.FromCRDs && !seen[c.Ref] {
			seen[c.Ref], crds = true, append(crds, c)
		}
	}
	return crds
}

func explainStaleCRD(action result.Action, crd manifest.Object, isNew bool) rules.Finding {
	if isNew {
		return rules.About(crd.Ref).Say("%s is new in this chart, but this %s does not create it.", facts.At(crd), action)
	}
	return rules.About(crd.Ref).Say("%s has changed in this chart, but this %s does not update it.", facts.At(crd), action)
}
