// Package diagnose explains releases that are in somebody's cluster: it gives their evidence to the analysis that judges a run.
package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Report is ReportFailingOn for errors.
func Report(s *live.Snapshot) (*result.Report, error) { return ReportFailingOn(s, result.Error) }

// ReportFailingOn explains each release, the broken ones first: those with a finding of that severity or above. It holds no credential.
func ReportFailingOn(s *live.Snapshot, bar result.Severity) (*result.Report, error) {
	runs, err := runsOf(s)
	if err != nil {
		return nil, err
	}
	for i := range runs {
		step := runs[i].Steps[0]
		step.Misses = misses(step.Findings, bar)
		runs[i].Steps = []result.Step{step}
	}
	slices.SortStableFunc(runs, func(a, b result.Run) int {
		return cmp.Or(gravest(a).Compare(gravest(b)), cmp.Compare(a.Scenario, b.Scenario))
	})
	report := &result.Report{
		SchemaVersion: result.SchemaVersion, Kind: result.DiagnoseReport, FailOn: bar,
		Context: s.Context, Kubernetes: s.Kubernetes, Runs: runs,
		Notes: append([]string{fmt.Sprintf("Read from context %s at %s.", s.Context, s.Taken.Format(time.RFC3339))}, s.Notes...),
	}
	analysis.Classify(report)
	return report, nil
}

func gravest(run result.Run) result.Severity {
	if findings := run.Steps[0].Findings; len(findings) > 0 {
		return findings[0].Severity
	}
	return result.Info
}

// runsOf gives them in the order of the releases.
func runsOf(s *live.Snapshot) ([]result.Run, error) {
	index, runs := s.Index(), []result.Run{}
	secrets := s.Secrets()
	secrets.Keep(analysis.IDs()...)
	for _, r := range s.Releases {
		if r.Concluded != nil {
			runs = append(runs, *r.Concluded)
			continue
		}
		e, err := index.Evidence(r)
		if err != nil {
			return nil, err
		}
		secrets.Keep(r.Name, r.Namespace, r.Record.Object.Name(), r.Record.Namespace)
		for _, object := range r.Manifest {
			secrets.Keep(object.Template)
		}
		run := result.Run{Scenario: r.Title(), Chart: r.Chart, Engine: string(r.Engine), Namespace: r.Namespace}
		run.Steps = []result.Step{judge(e)}
		runs = append(runs, secrets.Run(run))
	}
	return runs, nil
}

func judge(e facts.Evidence) result.Step {
	d := analysis.Diagnose(e)
	step := result.Step{
		Action: e.Action, Status: result.Judged, Claim: d.Claim, StuckBy: d.StuckBy, Reality: d.Reality, Seconds: math.Round(d.Seconds),
		Message: e.Message, Findings: d.Findings, Timeline: e.Events,
		Rendered: slices.DeleteFunc(e.Manifest.Refs(), func(ref timeline.Ref) bool { return ref.Name() == live.Unnamed }),
	}
	if e.Claim == result.Stuck && e.Record.Status == facts.RevisionFailed {
		step.StuckBy = result.Timeout
	}
	for _, object := range e.Live {
		if _, inChart := e.Manifest.Find(object.Subject()); inChart && !object.Terminating {
			step.Present = append(step.Present, object.Ref)
		}
	}
	return step
}

// misses leaves out what is inconclusive, and a cause that it is too early to name.
func misses(findings []result.Finding, bar result.Severity) (all []result.Miss) {
	for _, f := range findings {
		if f.Severity != result.Inconclusive && f.Certainty != result.TooEarly && f.Severity.Compare(bar) <= 0 {
			all = append(all, result.Miss{Key: "findings", Expected: fmt.Sprintf("none of severity %s or above", bar), Actual: f.ID + ": " + f.Message})
		}
	}
	return all
}
