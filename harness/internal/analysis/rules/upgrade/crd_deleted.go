package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var crdDeleted = ofChanges(rules.Rule{
	ID: "crd-deleted", Severity: result.Warning, Varies: "info once it has happened",
	Cause:   "An upgrade deletes a CRD, because the chart no longer has it. That deletes all its resources, in every namespace.",
	Engines: "Helm and Flux, for a CRD in templates/. Argo CD deletes no CRD.",
	Fix:     "if anyone may still have such resources, first deploy the CRD with the annotations " + protection + ".",
}, findDeletedCRDs)

func findDeletedCRDs(e facts.Step, changes facts.Changes) []rules.Finding {
	// A kept one is for object-lost.
	crds := departed(changes, func(c *facts.Change) bool { return facts.IsCRD(c.Ref) && isDeleted(c) && !c.Old.Keep }).Refs()
	if len(crds) == 0 || !e.Upgrades() {
		return nil
	}
	f := citingDeletion(e, rules.About(crds...), crds...)
	f = f.Say("This %s deletes %s, which the chart no longer has.", e.Action, rules.Few(crds)).Say(takesResources)
	if !changes.Foreseen {
		f = f.As(result.Info)
	}
	return []rules.Finding{f}
}
