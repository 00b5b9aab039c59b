// Package hooks holds the rules about hooks and Jobs.
package hooks

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them, in the order of their findings.
func Rules() []rules.Rule {
	return []rules.Rule{
		hookNeedsLaterResource(),
		needsDeletedObject(),
		needsMissingObject(),
		postHookDeadlock(),
		installHookReran(),
		hookSkipped(),
		hookOutOfTurn(),
		jobFailed(),
		jobNotRerun(),
	}
}
