// Package live holds the rules about states that only a release in somebody's cluster gets into.
package live

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them.
func Rules() []rules.Rule { return nil }
