// Package upgrade holds the rules about what an upgrade or an uninstall changes, keeps or loses.
package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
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
	namespaceDeleted,
	entryPointRemoved,
	volumeReplaced,
	dataLost,
	reinstalled,
	requestsDropped,
	replicasDropped,
	objectLost,
	finalizerNotRemoved,
	objectLeftBehind,
	objectRemoved,
}
