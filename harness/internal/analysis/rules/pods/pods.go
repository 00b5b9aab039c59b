// Package pods holds the rules about pods that are not created, do not start, or do not become ready.
package pods

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

const everyEngineWaits = "All. Each waits until its time-out, unless it was told not to wait."

// Rules lists them, in the order of their findings.
var Rules = []rules.Rule{
	refusedByQuota,
	refusedByLimitRange,
	refusedByPodSecurity,
	missingClass,
	imagePull,
	missingKey,
	runsAsRoot,
	commandNotFound,
	outOfMemory,
	containerCrashing,
	probePortClosed,
	probeKillsStart,
	probeFailing,
	rolloutNeedsSpareNode,
	clusterTooSmall,
	budgetNotComputed,
	budgetBlocksDrain,
}
