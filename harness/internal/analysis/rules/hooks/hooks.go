// Package hooks holds the rules about hooks and Jobs.
package hooks

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them, in the order of their findings.
var Rules = []rules.Rule{
	hookNeedsLaterResource,
	hookNeedsLaterService,
	needsLaterWave,
	hookSharesName,
	needsDeletedObject,
	needsMissingObject,
	needsPostHook,
	postHookDeadlock,
	installHookReran,
	hookSkipped,
	unknownHook,
	neverRendered,
	hookOutOfTurn,
	sidecarNeverEnds,
	jobTooEarly,
	jobFailed,
	jobDeletedByTTL,
	jobNotRerun,
}
