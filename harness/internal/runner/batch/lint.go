package batch

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
)

// Lint predicts an entry's run, with no cluster. All that it returns is redacted. Flags are as in Batch.
func (o Options) Lint(entry Entry, cluster render.Cluster, flags []string) result.Run {
	j := o.job(entry)
	raw := result.Run{
		Scenario: j.Script.Name, ScenarioDigest: j.Script.Digest, Chart: j.Chart, ValuesFile: j.ValuesFile, ChartFolder: j.ChartFolder,
		Engine: j.Choice.ID.String(), Skipped: j.Skipped,
	}
	rendered := []manifest.Manifest{j.Rendered}
	if j.failure != nil {
		raw.Steps = j.run.Conclude(j.failure)
	} else {
		outcome := lint.Run(j.run.Script, j.Choice.ID, cluster)
		raw.Steps, rendered = withoutRepeats(outcome.Steps, j.run.Script.Steps), outcome.Rendered
	}
	if j.Failure != nil {
		raw.Error = j.Failure.Error()
	}
	if j.Refusal != nil {
		refusal := *j.Refusal
		refusal.Basis = result.Predicted
		install := slices.IndexFunc(raw.Steps, func(step result.Step) bool { return step.Action == result.Install })
		raw.Steps[install] = result.Step{Action: result.Install, Status: result.Linted, Findings: j.run.LocateRefusal(refusal, cluster.Kubernetes)}
	}
	if j.Review != nil {
		j.Review(&raw)
	}
	// Looking for the Secrets' values is costly, and only these texts can quote one.
	if raw.Error == "" && !slices.ContainsFunc(raw.Steps, func(step result.Step) bool { return len(step.Findings) > 0 }) {
		return raw
	}
	j.run.Refuse(distinct(rendered))
	linted := j.run.Redacted(raw)
	linted.Rerun = j.rerun(flags)
	return linted
}

// distinct has each object once. Steps share the objects whose templates gave the same text.
func distinct(renderings []manifest.Manifest) manifest.Manifest {
	seen := map[*unstructured.Unstructured]bool{}
	return slices.DeleteFunc(slices.Concat(renderings...), func(o manifest.Object) bool {
		known := seen[o.Body]
		seen[o.Body] = true
		return known
	})
}

// withoutRepeats keeps each finding only in the first step that would show it. An earlier chart's findings hide none of the new chart's.
func withoutRepeats(steps []result.Step, planned []script.Step) []result.Step {
	type cause struct {
		id, objects string
		severity    result.Severity
	}
	earlier := map[cause]int{}
	for i := range steps {
		if planned[i].Earlier {
			continue
		}
		steps[i].Findings = slices.DeleteFunc(steps[i].Findings, func(f result.Finding) bool {
			key := cause{f.ID, fmt.Sprint(f.Objects, f.Locations), f.Severity}
			if _, known := earlier[key]; !known {
				earlier[key] = i
			}
			return earlier[key] < i
		})
	}
	return steps
}
