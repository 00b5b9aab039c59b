// Package manual generates the parts of the docs that repeat what the scenarios and the rules know.
package manual

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
)

// Findings describes every finding, by category.
func Findings() string {
	var contents, text strings.Builder
	contents.WriteString("| Category | Subject |\n|---|---|\n")
	for _, category := range analysis.Categories() {
		fmt.Fprintf(&contents, "| [%s](#%[1]s) | %s |\n", category.Name, category.Subject)
		fmt.Fprintf(&text, "\n## %s\n", category.Name)
		for _, rule := range category.Rules {
			fmt.Fprintf(&text, "\n### %s\n\n%s\n\n- Severity: %s.\n", rule.ID, rule.Cause, rule.Gravity())
			if parent := analysis.Parent(rule.ID); parent != "" {
				fmt.Fprintf(&text, "- Parent: [%s](#%[1]s).\n", parent)
			}
			if rule.Engines != "All." {
				fmt.Fprintf(&text, "- Engines: %s\n", rule.Engines)
			}
			fmt.Fprintf(&text, "- Fix: %s\n", rule.Fix)
		}
	}
	return strings.TrimSpace(contents.String() + text.String())
}
