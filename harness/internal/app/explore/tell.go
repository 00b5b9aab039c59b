package explore

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// tell puts what the search has found into the runs of its starts.
func (s *search) tell() error {
	for i := range s.causes {
		seen := &s.causes[i]
		if len(seen.changes) == 0 {
			continue
		}
		for _, t := range seen.start.trials {
			old, err := inheritanceOf(s.prepared, t, seen.changes)
			if err != nil {
				return err
			}
			seen.inherited = append(seen.inherited, old)
		}
		seen.counts = s.tellIn(seen.start.runs, *seen)
	}
	home := s.starts[0]
	for _, f := range s.prepared.UnreadDefaults(home.trials[0]) {
		for engine, run := range home.runs {
			addFinding(run, home.trials[engine], result.Step{Action: result.Install}, f)
		}
	}
	return nil
}

// tellIn adds a cause to the run of each engine that shows it, and reports whether it bears on the verdict.
func (s *search) tellIn(runs []*result.Run, seen sighting) (counts bool) {
	var with *result.Trigger
	for engine, own := range s.lintAll(seen.start, seen.changes, true).engines {
		for _, step := range own.run.Steps {
			f, found := lists.First(step.Findings, func(f result.Finding) bool {
				return causeOf(f) == seen.cause && s.isWorthTelling(f, own, seen.changes)
			})
			if !found {
				continue
			}
			if with == nil {
				with = s.trigger(seen.start, engine, seen.changes)
			}
			f.With, f.Earlier = with, seen.inherited[engine].has(f)
			addFinding(runs[engine], seen.start.trials[engine], step, f)
			counts = counts || f.Counts()
			break
		}
	}
	return counts
}

// addFinding copies a finding of a step to the same step of a trial's run.
func addFinding(run *result.Run, t request.Trial, from result.Step, f result.Finding) {
	at := slices.IndexFunc(run.Steps, func(step result.Step) bool { return step.Action == from.Action })
	if at < 0 {
		// The run has no test step if its own values render no test hook.
		at = slices.IndexFunc(run.Steps, func(step result.Step) bool { return step.Action == result.Uninstall })
		if at < 0 {
			at = len(run.Steps)
		}
		run.Steps = slices.Insert(run.Steps, at, result.Step{Action: from.Action, Engine: from.Engine})
	}
	step := &run.Steps[at]
	if step.Status != result.Linted {
		step.Status, step.Message = result.Linted, ""
	}
	step.Findings = append(slices.Clip(step.Findings), f)
	step.Misses = t.MissesOf(*step)
}
