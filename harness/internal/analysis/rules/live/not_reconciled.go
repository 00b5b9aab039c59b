package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

var notReconciled = rules.Rule{
	ID: "not-reconciled", Severity: result.Error,
	Cause:   "No controller has acted on a new or changed HelmRelease, or on a new Application. Any status that it shows is that of an earlier spec.",
	Engines: "Flux and Argo CD.",
	Fix:     "check that the controller runs, that it watches this namespace and shard, and that stuck releases do not hold all its workers.",
	Find: whileHeld(facts.NotReconciled, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		return f.Say("%s has been waiting for its controller for %s.", e.Record.Object, words.Duration(e.Now)), e.Refused()
	}),
}
