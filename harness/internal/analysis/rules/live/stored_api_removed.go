package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var storedAPIRemoved = rules.Rule{
	ID: "stored-api-removed", Severity: result.Error, Outcome: result.OutcomeRefused,
	Cause:   "The manifest that Helm has stored holds an API that the cluster no longer serves. Helm reads that manifest first, so every upgrade fails, whatever the new chart has.",
	Engines: "Helm and Flux.",
	Fix:     "rewrite the stored manifest with the plugin helm mapkubeapis. For a custom resource, install its CRD again.",
	Find: func(e facts.Step, report rules.Report) {
		for _, o := range e.StoredUnserved() {
			report(aboutUnserved(o).Say("The next upgrade will fail on that, whatever the new chart has."))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, o := range p.NoLongerServed() {
			report(aboutUnserved(o))
		}
	},
}

func aboutUnserved(o manifest.Object) rules.Finding {
	return rules.About(o.Ref).Say("The stored release has %s as %s, which the cluster no longer serves.", o.Ref, o.Body.GetAPIVersion())
}
