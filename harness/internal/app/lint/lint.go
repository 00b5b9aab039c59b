// Package lint walks each trial as its engine would, with no cluster, and asks the rules what each step would show.
package lint

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
)

// Report predicts the runs of a request. Flags are those that check needs to make one of them.
func Report(ctx context.Context, prepared *request.Prepared, flags []string) (*result.Report, error) {
	trials := trial.Share(prepared.Options, prepared.Trials)
	found := &result.Report{
		SchemaVersion: result.SchemaVersion, Kind: result.LintReport, FailOn: result.Severity(prepared.Request.FailOn),
		Notes: prepared.Notes, Kubernetes: prepared.Cluster.Kubernetes, Runs: make([]result.Run, len(trials)),
	}
	schemaless := make([][]schema.GroupVersionKind, len(trials))
	var group errgroup.Group
	// Engines share renderings, and so often wait for each other.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, t := range trials {
		group.Go(func() error {
			if ctx.Err() == nil {
				found.Runs[i], schemaless[i], _ = lintRun(t.Trial, prepared.Options, prepared.Cluster, flags)
			}
			return context.Cause(ctx)
		})
	}
	err := group.Wait()
	analysis.Classify(found)
	if note := schemalessNote(lists.Unique(schemaless...), found.Runs); note != "" {
		found.Notes = append(slices.Clip(found.Notes), note)
	}
	return found, err
}

// Run predicts the run of a trial that varies one of the request's. All that it returns is redacted.
func Run(t trial.Trial, options trial.Options, cluster render.Cluster) result.Run {
	run, _, secrets := lintRun(t, options, cluster, nil)
	secrets.Release()
	return run
}

// Sketch is Run at about half the cost, for a caller that shows it to nobody: it is not redacted, and its objects have no lines.
func Sketch(t trial.Trial, options trial.Options, cluster render.Cluster) result.Run {
	raw, _, _ := rawRun(t, options, cluster, false)
	return raw
}

// rawRun may quote the values of the Secrets in rendered.
func rawRun(t trial.Trial, options trial.Options, cluster render.Cluster, inFull bool) (
	_ result.Run, rendered manifest.Manifest, schemaless []schema.GroupVersionKind,
) {
	p, raw := options.ScriptOf(t), t.Result()
	if obstacle := t.Obstacle(); obstacle != nil {
		raw.Steps, raw.Skipped = trial.Untaken(p, t.Choice.ID, 0, obstacle), t.Skipped
	} else {
		raw.Steps, rendered, schemaless = predict(p, t.Choice.ID, cluster, inFull)
	}
	if t.Failure != nil {
		raw.Error = t.Failure.Error()
	}
	if t.Refusal != nil {
		at, findings := t.Refused(cluster)
		findings[0].Basis = result.Predicted
		raw.Steps[at] = result.Step{Action: raw.Steps[at].Action, Status: result.Linted, Findings: findings}
		rendered = t.Refusal.Rendered
	}
	if t.Review != nil {
		t.Review(&raw)
	}
	return raw, rendered, schemaless
}

// lintRun also lists the kinds that had no schema. The Redactor is nil if none was needed.
func lintRun(t trial.Trial, options trial.Options, cluster render.Cluster, flags []string) (result.Run, []schema.GroupVersionKind, *redact.Redactor) {
	raw, rendered, schemaless := rawRun(t, options, cluster, true)
	// Looking for the Secrets' values is costly, and only these texts can quote one.
	if raw.Error == "" && !slices.ContainsFunc(raw.Steps, func(step result.Step) bool { return len(step.Findings) > 0 || step.Plan != nil }) {
		return raw, schemaless, nil
	}
	secrets := trial.Redactor(options.ScriptOf(t), rendered)
	linted := secrets.Run(raw)
	linted.Rerun = t.Rerun(t.Choice.ID, flags, secrets.Reveals)
	return linted, schemaless, secrets
}
