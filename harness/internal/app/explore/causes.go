package explore

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/result"
)

// cause is the same for one mistake under any values. It leaves out the names of objects, which values change.
type cause struct {
	id           string
	severity     result.Severity
	place, field string
}

var lastKey = regexp.MustCompile(`([^.\[\]]*)(\[[^\]]*\])*$`)

func causeOf(f result.Finding) cause {
	c := cause{id: f.ID, severity: f.Severity, place: f.Template}
	if len(f.Locations) > 0 {
		at := f.Locations[0]
		c.place, c.field = fmt.Sprint(at.File, ":", at.Line), lastKey.FindStringSubmatch(at.Field)[1]
	}
	return c
}

// sighting is a cause, and a set that shows it on one of a start's engines.
type sighting struct {
	cause
	finding result.Finding
	start   *start
	engine  int
	changes set
	// isSmallest is set once the changes have been shrunk.
	isSmallest bool
}

func findingsOf(run result.Run) (all []result.Finding) {
	for _, step := range run.Steps {
		all = append(all, step.Findings...)
	}
	return all
}

// know keeps what a trial shows by itself from being told again.
func (s *search) know(run result.Run) {
	for _, f := range findingsOf(run) {
		s.known[causeOf(f)] = true
	}
}

// isWorthTelling is false for the chart's own refusal, for what lint could not tell, and for what follows from a value that was made up.
func (s *search) isWorthTelling(f result.Finding, done linting, changes set) bool {
	switch {
	case f.Severity == result.Inconclusive, done.guarded && len(f.Objects) == 0:
		return false
	case f.Severity == result.Info && s.prepared.Request.FailOn != string(result.Info):
		return false
	}
	return !s.followsFromSample(f, changes)
}

// notice keeps the causes of a set that are new.
func (s *search) notice(from *start, done lintedSet) {
	for engine, own := range done.engines {
		for _, f := range findingsOf(own.run) {
			if c := causeOf(f); !s.known[c] && s.isWorthTelling(f, own, done.changes) {
				s.known[c] = true
				s.causes = append(s.causes, sighting{cause: c, finding: f, start: from, engine: engine, changes: done.changes})
			}
		}
	}
}

// shows gives the finding of a sighting's cause that another set has on the same engine.
func (s *search) shows(seen sighting, changes set) (_ result.Finding, found bool) {
	done := s.lint(seen.start, seen.engine, changes)
	return lists.First(findingsOf(done.run), func(f result.Finding) bool {
		return causeOf(f) == seen.cause && s.isWorthTelling(f, done, changes)
	})
}

// explain finds the smallest set for each new cause. Later sets avoid that of an error, which may hide others in its object.
func (s *search) explain() {
	fresh := slices.IndexFunc(s.causes, func(seen sighting) bool { return !seen.isSmallest })
	if fresh < 0 {
		return
	}
	copy(s.causes[fresh:], sideBySide(s.causes[fresh:], s.smallest))
	for _, seen := range s.causes[fresh:] {
		if seen.severity == result.Error && !seen.start.fixes.includes(seen.changes) && !s.isAvoided(seen.changes) {
			s.avoid = append(s.avoid, lists.Filter(seen.changes, func(c change) bool { return !seen.start.fixes.has(c) }))
		}
	}
}

func (s *search) smallest(seen sighting) sighting {
	holds := func(part set) bool {
		_, found := s.shows(seen, part)
		return found && s.ctx.Err() == nil
	}
	// Most often, only what reaches the finding's own template has a part in it.
	template := seen.start.release.Chart.Name + "/" + seen.finding.Template
	near := lists.Filter(seen.changes, func(c change) bool { return seen.start.fixes.has(c) || s.mayReach(c, template) })
	if len(near) < len(seen.changes) && holds(near) {
		seen.changes = near
	}
	seen.changes, seen.isSmallest = shrink(seen.changes, holds), true
	return seen
}

func (s *search) mayReach(c change, template string) bool {
	return c.subject != ofValue || slices.ContainsFunc(s.flow.Values, func(value *flow.Value) bool {
		return overlap(value.Path, c.path) && slices.Contains(value.Templates, template)
	})
}

// tell puts each cause into the runs of its start, on every engine that shows it.
func (s *search) tell() (faults []Fault) {
	for _, seen := range s.causes {
		if len(seen.changes) == 0 {
			continue
		}
		done := s.lintAll(seen.start, seen.changes, true)
		fault := Fault{Set: done.export(seen.start)}
		for engine, own := range done.engines {
			for _, step := range own.run.Steps {
				f, found := lists.First(step.Findings, func(f result.Finding) bool {
					return causeOf(f) == seen.cause && s.isWorthTelling(f, own, seen.changes)
				})
				if !found {
					continue
				}
				if f.With = fault.Finding.With; f.With == nil {
					f.With = s.trigger(seen.start, engine, seen.changes)
					fault.Finding = f
				}
				addFinding(seen.start.runs[engine], step, f)
				break
			}
		}
		faults = append(faults, fault)
	}
	return faults
}

// addFinding copies a finding of a step, and the miss that it is, to the same step of another run.
func addFinding(run *result.Run, from result.Step, f result.Finding) {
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
	if miss, fails := lists.First(from.Misses, func(miss result.Miss) bool { return miss.Actual == f.ID+": "+f.Message }); fails {
		step.Misses = append(slices.Clip(step.Misses), miss)
	}
}
