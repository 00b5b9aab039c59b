// Package handover holds the rules about a release that changes engine, or whose upgrade was interrupted.
package handover

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them, in the order of their findings.
var Rules = []rules.Rule{
	ownershipRefused,
	handoverRollout,
	handoverKeepsField,
	handoverSharesFields,
	handoverOrphan,
	releasePending,
	hookLeftByInterrupt,
	installHookMissed,
	stuckOnOldPod,
}
