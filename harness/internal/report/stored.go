package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/causekey"
	"github.com/seatrial/seatrial/harness/result"
)

// Read reads a JSON report of this release or an earlier one.
func Read(data []byte) (*result.Report, error) {
	var report result.Report
	switch err := json.Unmarshal(data, &report); {
	case report.SchemaVersion > result.SchemaVersion:
		return nil, fmt.Errorf("its schemaVersion is %d, and this seatrial reads up to %d: use a later one",
			report.SchemaVersion, result.SchemaVersion)
	case err != nil:
		return nil, fmt.Errorf("it is no JSON report of seatrial: %w", err)
	case report.SchemaVersion < 1:
		return nil, errors.New("it is no JSON report of seatrial: it has no schemaVersion")
	}
	return &report, nil
}

// completed is a copy with the fields that a stored report may lack: its kind, and each finding's certainty and cause.
// Nothing else in this package guesses them.
func completed(stored *result.Report) *result.Report {
	report := *stored
	report.Kind, report.Runs = kindOf(stored), slices.Clone(stored.Runs)
	for i := range report.Runs {
		run := &report.Runs[i]
		run.Steps = slices.Clone(run.Steps)
		for j := range run.Steps {
			run.Steps[j].Findings = completedFindings(run.Steps[j].Findings, run.Namespace)
		}
	}
	return &report
}

func completedFindings(stored []result.Finding, namespace string) []result.Finding {
	findings := slices.Clone(stored)
	for i, f := range findings {
		if f.Cause == "" {
			findings[i].Cause = causekey.Of(f, namespace)
		}
		if f.Certainty == "" && strings.HasSuffix(f.Message, "Only a run can settle this.") {
			findings[i].Certainty = result.NeedsRun
		}
	}
	return findings
}

func kindOf(stored *result.Report) result.Kind {
	switch {
	case stored.Kind != "":
		return stored.Kind
	case stored.Context != "":
		return result.DiagnoseReport
	case hasStep(stored, result.Linted):
		return result.LintReport
	case stored.FailOn != "":
		return result.CheckReport
	}
	return result.RunReport
}

// mayBeLint holds for a stored report that states no kind, and has no step to tell lint from check by, such as an empty shard's.
func mayBeLint(stored *result.Report) bool {
	return stored.Kind == "" && kindOf(stored) == result.CheckReport && !hasStep(stored, result.Judged)
}

func hasStep(report *result.Report, status result.Status) bool {
	return slices.ContainsFunc(cellsOf(report.Runs), func(c cell) bool { return c.step.Status == status })
}
