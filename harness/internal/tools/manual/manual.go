// Package manual generates the parts of the docs that repeat what the scenarios and the rules know.
package manual

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
)

// Findings describes every finding.
func Findings() string {
	var text strings.Builder
	for _, rule := range analysis.Rules() {
		fmt.Fprintf(&text, "### %s\n\n%s\n\n- Severity: %s.\n- Engines: %s\n- Fix: %s\n\n", rule.ID, rule.Cause, rule.Gravity(), rule.Engines, rule.Fix)
	}
	return strings.TrimSpace(text.String())
}
