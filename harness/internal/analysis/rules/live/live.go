// Package live holds the rules about states that only a release in somebody's cluster gets into.
package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
)

// Rules lists them, in the order of their findings.
var Rules = []rules.Rule{
	storedAPIRemoved,
	sourceNotReady,
	dependencyNotReady,
	notReconciled,
	readyAfterTimeout,
	rolledBack,
	retriesExhausted,
	releaseSuspended,
	syncNeverEnds,
	awaitsSync,
	stillDeploying,
	couldNotSee,
}

// whileHeld makes a rule's search out of what it has to say of one hold. The finding quotes the controller.
func whileHeld(kind facts.HoldKind, explain func(facts.Step, rules.Finding) (rules.Finding, bool)) func(facts.Step, rules.Report) {
	return func(e facts.Step, report rules.Report) {
		if hold, held := e.Record.Held(kind); held {
			if f, matters := explain(e, rules.About(e.Record.Object).Quoting(hold.Message)); matters {
				report(f)
			}
		}
	}
}
