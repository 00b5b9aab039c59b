package batch

import (
	"errors"

	"github.com/seatrial/seatrial/harness/internal/expect"
	"github.com/seatrial/seatrial/harness/internal/judge"
	"github.com/seatrial/seatrial/harness/internal/recording"
	"github.com/seatrial/seatrial/harness/internal/roster"
	"github.com/seatrial/seatrial/harness/result"
)

// corroborate gives each scenario's runs what its control run showed.
func (b *Batch) corroborate() {
	for _, control := range b.jobs {
		if control.run.EngineName != roster.Control {
			continue
		}
		for i, step := range control.run.Steps {
			shown := judge.Corroborate(step.Evidence)
			for _, j := range b.jobs {
				if j.scenario == control.scenario && i < len(j.run.Steps) {
					j.run.Steps[i].Evidence.Control = shown
				}
			}
		}
	}
}

func (j *job) conclude() result.Run {
	concluded := result.Run{
		Scenario: j.scenario.Name, ScenarioDigest: j.run.Plan.Digest, Engine: j.run.EngineName, EngineNote: j.note,
		Namespace: j.run.Namespace, Kept: j.kept, Steps: j.run.Conclude(j.failure),
	}
	if j.run.Engine != nil {
		concluded.EngineVersion = j.run.Engine.Traits().Version
	}
	if j.failure != nil {
		concluded.Error = j.run.Redact(j.failure.Error())
	}
	for i := range j.run.Steps {
		want := expect.For(j.scenario.Steps[i], j.choice.Listed)
		if j.run.Patient {
			want.StuckBy = "" // the claims must be the same, but every wait ends by its time-out
		}
		concluded.Steps[i].Misses = expect.NoteVersion(expect.Check(want, concluded.Steps[:i+1]), want, concluded.EngineVersion)
	}
	return concluded
}

func (b *Batch) record() error {
	var errs []error
	for _, j := range b.jobs {
		if b.config.Record != "" && j.failure == nil {
			errs = append(errs, recording.Write(b.config.Record, j.run.Recording()))
		}
	}
	return errors.Join(errs...)
}
