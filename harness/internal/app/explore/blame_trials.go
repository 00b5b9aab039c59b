package explore

import (
	"maps"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
	"github.com/seatrial/seatrial/harness/result"
)

// blameForOmission is for a finding that goes once the blanks beside the set's values are filled in, as a user would do.
func (s *search) blameForOmission(seen sighting, flaw apiserver.Flaw, own set) blame {
	if flaw == apiserver.Misplaced || seen.severity != result.Error {
		return onChart
	}
	template, renders := seen.start.release.Chart.Name+"/"+seen.finding.Template, len(seen.finding.Objects) > 0
	// A switch should work with the defaults beside it. Only a map that the set itself began may be incomplete.
	if !renders {
		own = lists.Filter(own, func(c change) bool { return c.path.Parent() != "" && !isTruthy(seen.start.world.at(c.path.Parent())) })
	}
	w := seen.start.world.with(seen.changes...)
	needed, optional := w, w
	for _, value := range s.flow.Values {
		isBeside := func(c change) bool { return c.path.Parent() == value.Path.Parent() && c.path != value.Path }
		if !slices.ContainsFunc(own, isBeside) || renders && !slices.Contains(value.Templates, template) || isTruthy(w.at(value.Path)) {
			continue
		}
		values := s.samples.Needed(value.Path)
		if len(values) == 0 || values[0] == true {
			continue
		}
		for _, next := range s.assignEach(needed, value.Path, values[0]) {
			if !s.isAsked(value.Path) {
				needed = next
			}
		}
		// The blanks at the top of values.yaml have nothing to do with each other.
		for _, next := range s.assignEach(optional, value.Path, values[0]) {
			if value.Path.Parent() != "" {
				optional = next
			}
		}
	}
	switch {
	case s.isCuredBy(seen, needed.changes), !renders && s.isCuredBy(seen, optional.changes):
		return onValues
	case flaw == apiserver.Unacceptable && len(optional.changes) <= len(w.changes)+mostBlanks && s.isCuredBy(seen, optional.changes),
		!renders && slices.ContainsFunc(own, s.isGuess):
		return onEither
	}
	return onChart
}

// mostBlanks is how many optional values a user may be expected to fill in beside a switch.
const mostBlanks = 4

// blameForGuessing is for a set with a value whose form was guessed. The guess was wrong if another form takes the same branches, and works.
func (s *search) blameForGuessing(seen sighting, flaw apiserver.Flaw, own set) (verdict blame) {
	w := seen.start.world.with(seen.changes...)
	taken := slices.Collect(render.ArmsOf(s.probe(seen.start.trials[0], seen.changes).trace))
	for _, c := range own {
		for _, path := range c.aimed {
			guess := w.at(path)
			if !s.samples.IsGuess(path, guess) || flaw == apiserver.Mistyped && losesItsQuotes(guess) {
				continue
			}
			for _, value := range s.samples.Alternatives(path, guess) {
				other, possible := w.changeFor(path, value, s.example)
				if changes := seen.changes.with(other); possible && s.takes(seen.start, changes, taken) && s.isCuredBy(seen, changes) {
					return onValues
				}
			}
			// A template that stumbles may want a form that none of those has.
			if len(seen.finding.Objects) == 0 && isCollection(guess) && !s.samples.IsEncoded(path) {
				verdict = onEither
			}
		}
	}
	return verdict
}

// losesItsQuotes holds for a value with a text that YAML would read as something else. It is for the chart to quote that.
func losesItsQuotes(value any) bool {
	switch value := value.(type) {
	case string:
		return value == "true" || numbers.FindString(value) == value
	case []any:
		return slices.ContainsFunc(value, losesItsQuotes)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), losesItsQuotes)
	}
	return false
}

// takes reports whether a set renders, by way of all the arms.
func (s *search) takes(from *start, changes set, arms []interpret.Arm) bool {
	now := s.probe(from.trials[0], changes)
	taken := map[interpret.Arm]bool{}
	for arm := range render.ArmsOf(now.trace) {
		taken[arm] = true
	}
	return now.stop == nil && !slices.ContainsFunc(arms, func(arm interpret.Arm) bool { return !taken[arm] })
}

// isCuredBy reports whether another set renders, and no longer shows a sighting's cause.
func (s *search) isCuredBy(seen sighting, changes set) bool {
	if changes.id() == seen.changes.id() || s.objects(seen.start, changes) == nil {
		return false
	}
	_, stays := s.shows(seen, changes)
	return !stays
}
