package explore

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/causekey"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// telling is a finding as the report has it, for one of a start's engines.
type telling struct {
	engine  int
	step    result.Step
	finding result.Finding
}

// tell puts what the search has found into the runs of its starts. Of the causes on one line, it takes the chart's own before others.
func (s *search) tell() error {
	slices.SortStableFunc(s.causes, func(a, b sighting) int { return cmp.Or(cmp.Compare(a.blame, b.blame), len(a.changes)-len(b.changes)) })
	s.causes = lists.Filter(s.causes, func(seen sighting) bool { return !s.isKnockOn(seen) })
	for i, all := range sideBySide(s.causes, s.tellings) {
		seen := &s.causes[i]
		if len(all) == 0 || s.told[causeByLine(all[0].finding)] {
			continue
		}
		s.told[causeByLine(all[0].finding)] = true
		with := s.trigger(seen.start, all[0].engine, seen.changes)
		for _, one := range all {
			t, f := seen.start.trials[one.engine], &one.finding
			old, err := s.inherited.Get(fmt.Sprintln(one.engine, seen.start.id(seen.changes)), func() (inheritance, error) {
				return inheritanceOf(s.prepared, t, seen.changes)
			})
			if err != nil {
				return err
			}
			f.With, f.Earlier = with, old.has(*f)
			if seen.blame == onEither {
				f.Severity = result.Warning
			}
			if seen.changes.touches(ofRelease) {
				f.Cause = causekey.LongRelease
			}
			addFinding(seen.start.runs[one.engine], t, one.step, *f)
			seen.tellings = append(seen.tellings, one)
		}
	}
	home := s.starts[0]
	for _, f := range s.prepared.UnreadDefaults(home.trials[0]) {
		for engine, run := range home.runs {
			addFinding(run, home.trials[engine], result.Step{Action: result.Install}, f)
		}
	}
	return nil
}

// isKnockOn holds for a failed rendering whose set has all the flags of an earlier cause's, which fails too.
// The search has only gone past that one to see what lies behind it.
func (s *search) isKnockOn(seen sighting) bool {
	stops := func(one sighting) bool { return len(one.finding.Objects) == 0 && one.severity == result.Error }
	for _, other := range s.causes {
		if other.cause == seen.cause {
			return false
		}
		own := lists.Filter(other.changes, func(c change) bool { return !other.start.fixes.has(c) })
		if stops(seen) && stops(other) && other.engine == seen.engine && len(own) > 0 && seen.changes.includes(own) {
			return true
		}
	}
	return false
}

// tellings has one for each engine that shows a cause. Engines that say the same share the full finding of the first.
func (s *search) tellings(seen sighting) (all []telling) {
	if len(seen.changes) == 0 || s.ctx.Err() != nil {
		return nil
	}
	firstToSay := map[string]int{}
	for engine := range seen.start.trials {
		sketch, shows := stepWith(seen.cause, s.lint(seen.start, engine, seen.changes).run)
		if _, isWorthTelling := s.shows(sighting{cause: seen.cause, start: seen.start, engine: engine}, seen.changes); !shows || !isWorthTelling {
			continue
		}
		words := fmt.Sprintln(sketch.step.Action, sketch.finding.Message, sketch.finding.Fix, sketch.finding.Accepted)
		if _, isSaid := firstToSay[words]; !isSaid {
			firstToSay[words] = engine
		}
		findings := findingsOf(s.lintInFull(seen.start, firstToSay[words], seen.changes).run)
		full, shows := lists.First(findings, func(f result.Finding) bool { return causeOf(f) == seen.cause })
		if !shows {
			// Redaction may have changed a name or a field.
			full, shows = lists.First(findings, func(f result.Finding) bool { return f.ID == seen.id && f.Template == sketch.finding.Template })
		}
		if shows {
			all = append(all, telling{engine, sketch.step, full})
		}
	}
	return all
}

// stepWith finds the first step of a run that has a cause.
func stepWith(c cause, run result.Run) (_ telling, found bool) {
	for _, step := range run.Steps {
		if f, found := lists.First(step.Findings, func(f result.Finding) bool { return causeOf(f) == c }); found {
			return telling{step: result.Step{Action: step.Action, Engine: step.Engine}, finding: f}, true
		}
	}
	return telling{}, false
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
