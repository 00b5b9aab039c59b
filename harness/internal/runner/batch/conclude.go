package batch

import (
	"cmp"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/result"
)

// conclude is the only way from a run to its result, and so to any report. All that it returns is redacted.
func (j *job) conclude(flags []string) result.Run {
	concluded := j.run.Redacted(j.rawResult())
	// Only a run that has been prerendered knows which arguments are Secrets' values.
	if j.run.ID() != "" {
		concluded.Rerun = j.Rerun(j.run.EngineID, flags, j.run.Reveals)
	}
	return concluded
}

func (j *job) rawResult() result.Run {
	concluded := j.Result()
	concluded.Engine, concluded.EngineNote, concluded.StandIn = j.run.EngineID.String(), j.EngineNote, j.run.Script.StandIn
	concluded.Namespace, concluded.Kept, concluded.Artifacts = j.run.Namespace, j.kept, j.artifacts
	concluded.Repeat, concluded.Steps = j.repeat, j.run.Conclude(j.failure)
	if j.run.Engine != nil {
		concluded.EngineVersion = j.run.Engine.Traits().Version
	}
	switch skip, isSkip := errors.AsType[engine.SkipError](j.failure); {
	case j.Refusal != nil:
		at, findings := j.Refused(render.For(cmp.Or(j.run.Cluster.Kubernetes, images.DefaultKubernetes)))
		concluded.Namespace, concluded.Steps[at].Findings = "", findings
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

// record saves the recordings, and labels the snapshots, if those were asked for.
func (b *Batch) record(runs []result.Run) (err error) {
	for i, j := range b.jobs {
		if b.Options.Record != "" && j.failure == nil {
			err = errors.Join(err, recording.Write(b.Options.Record, j.run.Recording()))
		}
		if b.Snapshots != nil {
			err = errors.Join(err, b.Snapshots.Label(runs[i]))
		}
	}
	return err
}
