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
	// inherited has what the target branch shows with the changes, for each engine. counts is set if it was told, and bears on the verdict.
	inherited []inheritance
	counts    bool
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
