package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var sourceNotReady = rules.Rule{
	ID: "source-not-ready", Severity: result.Error,
	Cause:   "The controller cannot get the chart, or the values that the release refers to, so it deploys nothing.",
	Engines: "Flux and Argo CD. Argo CD may go on reporting the Application as Healthy.",
	Fix:     "check what the controller's message names: the repository's address and credentials, the chart's name and version, or the object that holds the values.",
	Find: whileHeld(facts.SourceNotReady, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		return f.Say("%s cannot get its chart or its values, so no change to it is deployed.", e.Record.Object), e.Refused()
	}),
}
