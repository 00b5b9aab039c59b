// Package upgrade holds the rules about what an upgrade or an uninstall changes, keeps or loses.
package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
)

// Rules lists them, in the order of their findings.
var Rules = []rules.Rule{
	secretRegenerated,
	configNotRolled,
	needlessRollout,
	oldPods,
	crdNotUpgraded,
	crdMoved,
	crdDeleted,
	claimDeleted,
	volumeReplaced,
	replicasDropped,
	objectLost,
	finalizerNotRemoved,
	objectLeftBehind,
}

// ofChanges has a rule find and predict by one function, in a step that deploys over an earlier release.
// A prediction has no events, so what that cites is left out there.
func ofChanges(rule rules.Rule, find func(facts.Step, facts.Changes, rules.Report)) rules.Rule {
	rule.Find = func(e facts.Step, report rules.Report) {
		if e.Redeploys() {
			find(e, e.Changes(), report)
		}
	}
	rule.Predict = func(p facts.Prediction, report rules.Report) {
		if p.Redeploys() {
			find(p.Step, p.Changes(), report)
		}
	}
	return rule
}
