package batch

import (
	"cmp"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/result"
)

// conclude is the only way from a run to its result, and so to any report. All that it returns is redacted.
func (j *job) conclude(flags []string) result.Run {
	concluded := j.run.Redacted(j.rawResult())
	// Only a run that has been prerendered knows which arguments are Secrets' values.
	if j.run.ID() != "" {
		concluded.Rerun = j.rerun(flags)
	}
	return concluded
}

func (j *job) rawResult() result.Run {
	concluded := result.Run{
		Scenario: j.Script.Name, ScenarioDigest: j.Script.Digest, Chart: j.Chart, ValuesFile: j.ValuesFile, StandIn: j.run.Script.StandIn,
		ChartFolder: j.ChartFolder, Artifacts: j.artifacts, Repeat: j.repeat,
		Engine: j.run.EngineID.String(), EngineNote: j.note, Namespace: j.run.Namespace, Kept: j.kept, Steps: j.run.Conclude(j.failure),
	}
	if j.run.Engine != nil {
		concluded.EngineVersion = j.run.Engine.Traits().Version
	}
	switch skip, isSkip := errors.AsType[engine.SkipError](j.failure); {
	case j.Refusal != nil:
		first := slices.IndexFunc(concluded.Steps, func(step result.Step) bool { return step.Action == result.Install })
		concluded.Namespace, concluded.Steps[first].Findings = "", j.run.LocateRefusal(*j.Refusal, cmp.Or(j.run.Cluster.Kubernetes, images.DefaultKubernetes))
	case isSkip:
		concluded.Namespace, concluded.Skipped = "", string(skip)
	case j.failure != nil:
		concluded.Error = j.failure.Error()
	}
	if j.Expect == nil {
		j.Review(&concluded)
		return concluded
	}
	for i, taken := range j.run.Steps {
		want := j.Expect[i]
		if j.run.Patient || j.run.Cluster.Existing {
			want.StuckBy = "" // the claims must be the same, but no wait is ended by a proof
		}
		// What a stand-in cannot do is reported as not run, and is neither a pass nor a miss.
		if taken.Skipped != "" {
			continue
		}
		misses := slices.Concat(expect.Check(want, concluded.Steps[:i+1]), expect.Assert(want.Assert, taken.Inspected))
		concluded.Steps[i].Misses = append(concluded.Steps[i].Misses, expect.NoteVersion(misses, want, concluded.EngineVersion)...)
	}
	return concluded
}

func (b *Batch) record() error {
	var errs []error
	for _, j := range b.viable() {
		if b.Options.Record != "" {
			errs = append(errs, recording.Write(b.Options.Record, j.run.Recording()))
		}
	}
	return errors.Join(errs...)
}
