// Package drift holds the rules about live objects that differ from the chart.
package drift

import "github.com/seatrial/seatrial/harness/internal/analysis/rules"

// Rules lists them, in the order of their findings.
var Rules = []rules.Rule{outOfSync, PatchReverted, driftUnnoticed}
