package report

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// Merge joins the reports of shards, engines or Kubernetes versions. A run that stands in several of them counts once.
func Merge(reports []*result.Report) (*result.Report, error) {
	first := reports[max(0, slices.IndexFunc(reports, func(report *result.Report) bool { return !mayBeLint(report) }))]
	merged := &result.Report{
		SchemaVersion: result.SchemaVersion, Kind: kindOf(first), FailOn: first.FailOn, Context: first.Context, Runs: []result.Run{},
	}
	for _, report := range reports {
		if err := checkAlike(merged, report); err != nil {
			return nil, err
		}
		merged.Interrupted = merged.Interrupted || report.Interrupted
		merged.Notes = lists.Unique(slices.Concat(merged.Notes, report.Notes))
		for _, coverage := range report.Coverage {
			merged.Coverage = mergeCoverage(merged.Coverage, coverage)
		}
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

func checkAlike(merged, report *result.Report) error {
	sameKind := kindOf(report) == merged.Kind || merged.Kind == result.LintReport && mayBeLint(report)
	switch {
	case report.Context != merged.Context:
		return errors.New("a report of seatrial diagnose can be merged only with another of the same context")
	case !sameKind:
		return fmt.Errorf("a report of seatrial %s cannot be merged with one of seatrial %s", merged.Kind, kindOf(report))
	case report.FailOn != merged.FailOn:
		return fmt.Errorf("a report made with --fail-on %s cannot be merged with one made with --fail-on %s", merged.FailOn, report.FailOn)
	}
	return nil
}

func clusters(report *result.Report) []string {
	return slices.DeleteFunc(each(report.Runs, func(run result.Run) string { return run.Kubernetes }), isEmpty)
}

// titled is the copy that each format draws from. Runs on several Kubernetes versions have the version in their scenario's name.
func titled(report *result.Report) *result.Report {
	copied := completed(report)
	if len(clusters(report)) > 1 {
		for i := range copied.Runs {
			run := &copied.Runs[i]
			run.Scenario = strings.TrimSuffix(run.Scenario+" @ "+run.Kubernetes, " @ ")
		}
	}
	return copied
}

// untitled is the name of a run's scenario without what titled adds.
func untitled(run result.Run) string { return strings.TrimSuffix(run.Scenario, " @ "+run.Kubernetes) }
