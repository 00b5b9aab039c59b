package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Report explains each release, the broken ones first. It holds no credential.
func (s *Snapshot) Report() (*result.Report, error) {
	runs, err := s.runs()
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(runs, func(a, b result.Run) int {
		return cmp.Or(gravest(a).Compare(gravest(b)), cmp.Compare(a.Scenario, b.Scenario))
	})
	report := &result.Report{
		SchemaVersion: result.SchemaVersion, Kind: result.DiagnoseReport, FailOn: result.Error,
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

// runs are in the order of the releases.
func (s *Snapshot) runs() ([]result.Run, error) {
	live, runs := s.index(), []result.Run{}
	secrets := cmp.Or(s.secrets, new(redact.Redactor))
	secrets.Keep(analysis.IDs()...)
	for _, r := range s.Releases {
		if r.Concluded != nil {
			runs = append(runs, *r.Concluded)
			continue
		}
		g, err := live.gather(r)
		if err != nil {
			return nil, err
		}
		secrets.Keep(r.Name, r.Namespace, r.Record.Object.Name(), r.Record.Namespace)
		for _, object := range r.Manifest {
			secrets.Keep(object.Template)
		}
		run := result.Run{Scenario: r.title(), Chart: r.Chart, Engine: string(r.Engine), Namespace: r.Namespace, Steps: []result.Step{g.step()}}
		runs = append(runs, secrets.Run(run))
	}
	return runs, nil
}

func (g *gathered) step() result.Step {
	d := analysis.Diagnose(g.Evidence)
	step := result.Step{
		Action: g.Action, Status: result.Judged, Claim: d.Claim, StuckBy: d.StuckBy, Reality: d.Reality, Seconds: math.Round(d.Seconds),
		Message: g.Message, Findings: d.Findings, Timeline: g.Events,
		Rendered: slices.DeleteFunc(g.Manifest.Refs(), func(ref timeline.Ref) bool { return ref.Name() == unnamed }),
	}
	if g.release.Claim == result.Stuck && g.Record.Status == facts.RevisionFailed {
		step.StuckBy = result.Timeout
	}
	for _, object := range g.Live {
		if _, inChart := g.Manifest.Find(object.Subject()); inChart && !object.Terminating {
			step.Present = append(step.Present, object.Ref)
		}
	}
	for _, f := range step.Findings {
		if f.Severity == result.Error {
			step.Misses = append(step.Misses, result.Miss{Key: "findings", Expected: "none of severity error or above", Actual: f.ID + ": " + f.Message})
		}
	}
	return step
}
