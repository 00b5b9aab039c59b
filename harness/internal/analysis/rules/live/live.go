// Package live holds the rules about states that only a release in somebody's cluster gets into.
package live

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Rules lists them, in the order of their findings.
var Rules = slices.Concat(OfObjects, OfRecord)

// OfObjects are about what has become of a release's objects since they were deployed.
var OfObjects = []rules.Rule{
	NamespaceTerminating,
	beingDeleted,
	ObjectGone,
	scaledToZero,
	claimHeld,
	podEvicted,
	cronJobFailing,
	nextStartFails,
	certificateExpired,
	Repaired,
	keepsRestarting,
	EditedByHand,
	StaleSettings,
	secretChanged,
}

// OfRecord are about the engine's own record, and about what could be told of it.
var OfRecord = []rules.Rule{
	storedAPIRemoved,
	recordLost,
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

// forKubectl names a live object as in "deployment/web -n prod".
func forKubectl(e facts.Step, ref timeline.Ref) string {
	return strings.ToLower(ref.Kind()) + "/" + ref.Name() + e.NamespaceFlag(ref)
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
