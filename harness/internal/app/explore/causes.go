package explore

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/app/explore/samples"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/result"
)

// cause is the same for one mistake in one template under any values, with or without its lines.
// It leaves out the names of objects, which values change.
type cause struct {
	id           string
	severity     result.Severity
	place, field string
}

func causeOf(f result.Finding) cause {
	switch {
	case len(f.Locations) == 0:
		return cause{id: f.ID, severity: f.Severity, place: f.Template}
	case len(f.Objects) == 0:
		return causeByLine(f)
	}
	return cause{f.ID, f.Severity, f.Template + f.Objects[0].Kind(), numbers.ReplaceAllString(f.Locations[0].Field, "")}
}

var lastKey = regexp.MustCompile(`([^.\[\]]*)(\[[^\]]*\])*$`)

// causeByLine is also the same where several templates include one mistake, or where one line spills many keys.
func causeByLine(f result.Finding) cause {
	if len(f.Locations) == 0 || f.Locations[0].Line == 0 && len(f.Objects) > 0 {
		return causeOf(f)
	}
	at := f.Locations[0]
	c := cause{f.ID, f.Severity, fmt.Sprint(at.File, ":", at.Line), lastKey.FindStringSubmatch(at.Field)[1]}
	if strings.Contains(at.Field, samples.Name) {
		c.field = ""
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
	blame      blame
	// tellings are empty until it is in the report.
	tellings []telling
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
		s.known[causeOf(f)], s.told[causeByLine(f)] = true, true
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
			if c := causeOf(f); !s.known[c] && !slices.ContainsFunc(s.excused[c], done.changes.includes) && s.isWorthTelling(f, own, done.changes) {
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

// mostExcuses is how often the values may be to blame for a cause, before it is looked at no more.
const mostExcuses = 2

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
		// Other values may yet show the chart at fault in the same place.
		if seen.blame == onValues {
			s.excused[seen.cause] = append(s.excused[seen.cause], seen.changes)
			s.known[seen.cause] = len(s.excused[seen.cause]) == mostExcuses
		}
	}
	s.causes = slices.DeleteFunc(s.causes, func(seen sighting) bool { return seen.blame == onValues })
}

func (s *search) smallest(seen sighting) sighting {
	holds := func(part set) bool {
		_, found := s.shows(seen, part)
		return found && s.ctx.Err() == nil
	}
	// One mistake often has several findings, or comes with a set that another has needed.
	for _, other := range s.causes {
		if other.isSmallest && other.start == seen.start && seen.changes.includes(other.changes) && other.finding.Template == seen.finding.Template && holds(other.changes) {
			seen.changes = other.changes
		}
	}
	// Most often, only what reaches the finding's own template has a part in it.
	template := seen.start.release.Chart.Name + "/" + seen.finding.Template
	near := lists.Filter(seen.changes, func(c change) bool { return seen.start.fixes.has(c) || s.mayReach(c, template) })
	if len(near) < len(seen.changes) && holds(near) {
		seen.changes = near
	}
	seen.changes, seen.isSmallest = shrink(seen.changes, holds), true
	if f, found := s.shows(seen, seen.changes); found {
		seen.finding = f
	}
	seen.blame = s.blameFor(seen)
	return seen
}

func (s *search) mayReach(c change, template string) bool {
	return c.subject != ofValue || slices.ContainsFunc(s.flow.Values, func(value *flow.Value) bool {
		return overlap(value.Path, c.path) && slices.Contains(value.Templates, template)
	})
}
