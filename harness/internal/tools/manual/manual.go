// Package manual generates the parts of the docs that repeat what the scenarios and the rules know.
package manual

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/recording"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/internal/runner/plan"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Findings describes every finding.
func Findings() string {
	var text strings.Builder
	for _, rule := range analysis.Rules() {
		fmt.Fprintf(&text, "### %s\n\n%s\n\n- Severity: %s.\n- Engines: %s\n- Fix: %s\n\n", rule.ID, rule.Cause, rule.Gravity(), rule.Engines, rule.Fix)
	}
	return strings.TrimSpace(text.String())
}

// Compatibility is a table of what each scenario expects of each engine.
func Compatibility(catalogue []*scenario.Scenario, recordings fs.FS) (string, error) {
	var table strings.Builder
	fmt.Fprintf(&table, "| scenario | step | %s |\n|---|---|---|---|---|---|\n", strings.Join(registry.Defaults(), " | "))
	for _, s := range catalogue {
		planned, err := plan.New(plan.Files{Scenario: s})
		if err != nil {
			return "", err
		}
		name := fmt.Sprintf("[%s](../%s)", s.Name, s.File)
		for i, step := range s.Steps {
			if cells := row(s, step, planned.Digest, recordings); slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
				fmt.Fprintf(&table, "| %s | %s | %s |\n", name, planned.Steps[i].Action, strings.Join(cells, " | "))
				name = ""
			}
		}
	}
	return strings.TrimSpace(table.String()), nil
}

func row(s *scenario.Scenario, step scenario.Step, digest string, recordings fs.FS) []string {
	cells := make([]string, len(registry.Defaults()))
	for _, choice := range registry.Choose(s.Engines, nil) {

		text := describe(expect.For(step, choice.Listed))
		if text == "" {
			continue
		}
		if choice.ID.Family == engine.Flux {
			if recorded, err := recording.Read(recordings, recording.FileName(s.Name, choice.ID.String())); err != nil || recorded.ScenarioDigest != digest {
				text += " (model only)"
			}
		}
		if len(choice.ID.Options) > 0 {
			text = choice.ID.Options.String() + ": " + text
		}
		at := slices.Index(registry.Defaults(), choice.ID.Base())
		cells[at] = strings.TrimPrefix(cells[at]+"<br>"+text, "<br>")
	}
	return cells
}

func describe(want scenario.Expectation) string {
	status := result.Judged
	if want.Status != "" {
		status = result.Status(want.Status)
	}
	var words []string
	if status != result.Judged || want.Claim+want.Reality != "" {
		words = append(words, report.Word(status, result.Claim(want.Claim), result.Reality(want.Reality)))
	}
	for _, id := range want.Findings {
		if id != "false-success" {
			words = append(words, "`"+id+"`")
		}
	}
	if want.EngineVersion != "" {
		words = append(words, "in versions "+want.EngineVersion)
	}
	return strings.Join(words, ", ")
}
