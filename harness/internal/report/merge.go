package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// Read reads a JSON report of this release or an earlier one.
func Read(data []byte) (*result.Report, error) {
	var report result.Report
	switch err := json.Unmarshal(data, &report); {
	case report.SchemaVersion > result.SchemaVersion:
		return nil, fmt.Errorf("its schemaVersion is %d, and this seatrial reads up to %d: use a later one", report.SchemaVersion, result.SchemaVersion)
	case err != nil:
		return nil, fmt.Errorf("it is no JSON report of seatrial: %w", err)
	case report.SchemaVersion < 1:
		return nil, errors.New("it is no JSON report of seatrial: it has no schemaVersion")
	}
	return &report, nil
}

// Merge joins the reports of shards, engines or Kubernetes versions. A run that stands in several of them counts once.
func Merge(reports []*result.Report) (*result.Report, error) {
	merged := &result.Report{SchemaVersion: result.SchemaVersion, FailOn: reports[0].FailOn, Context: reports[0].Context, Runs: []result.Run{}}
	for _, report := range reports {
		if report.Context != merged.Context {
			return nil, errors.New("a report of seatrial diagnose can be merged only with another of the same context")
		}
		if isCheck(report) != isCheck(merged) {
			return nil, errors.New("a report of seatrial check cannot be merged with one of seatrial run")
		}
		if isLint(report) && wasDeployed(merged) || isLint(merged) && wasDeployed(report) {
			return nil, errors.New("a report of seatrial lint cannot be merged with one of seatrial check")
		}
		if report.FailOn != merged.FailOn {
			return nil, fmt.Errorf("a report made with --fail-on %s cannot be merged with one made with --fail-on %s", merged.FailOn, report.FailOn)
		}
		merged.Interrupted = merged.Interrupted || report.Interrupted
		merged.Notes = each(slices.Concat(merged.Notes, report.Notes), func(note string) string { return note })
		for _, run := range report.Runs {
			run.Kubernetes = cmp.Or(run.Kubernetes, report.Kubernetes)
			if !slices.ContainsFunc(merged.Runs, func(other result.Run) bool { return reflect.DeepEqual(other, run) }) {
				merged.Runs = append(merged.Runs, run)
			}
		}
	}
	merged.Kubernetes = strings.Join(clusters(merged), ", ")
	return merged, nil
}

func wasDeployed(report *result.Report) bool {
	return slices.ContainsFunc(report.Runs, func(run result.Run) bool {
		return slices.ContainsFunc(run.Steps, func(step result.Step) bool { return step.Status == result.Judged })
	})
}

func clusters(report *result.Report) []string {
	return slices.DeleteFunc(each(report.Runs, func(run result.Run) string { return run.Kubernetes }), func(version string) bool { return version == "" })
}

// titled is a copy to draw from, in which runs on several Kubernetes versions have the version in their scenario's name.
func titled(report *result.Report) *result.Report {
	copied := *report
	if copied.Runs = slices.Clone(report.Runs); len(clusters(report)) > 1 {
		for i := range copied.Runs {
			run := &copied.Runs[i]
			run.Scenario = strings.TrimSuffix(run.Scenario+" @ "+run.Kubernetes, " @ ")
		}
	}
	return &copied
}

// untitled is the name of a run's scenario without what titled adds.
func untitled(run result.Run) string { return strings.TrimSuffix(run.Scenario, " @ "+run.Kubernetes) }
