// Package handover holds the rules about a release that changes engine, or whose upgrade was interrupted.
package handover

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them.
func Rules() []rules.Rule { return nil }
