package explore

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/result"
)

// likeness is what the findings of one rule about one field share, in any template.
func (seen sighting) likeness() cause {
	c := seen.cause
	if len(seen.finding.Objects) > 0 {
		c.place = seen.finding.Objects[0].Kind()
	}
	return c
}

const (
	// mostAlike is how many sets are shrunk for causes that differ only in their templates. The chart's own errors do not count.
	mostAlike = 5
	// mostExcuses is how often the values may be to blame for a cause, before it is looked at no more.
	mostExcuses = 2
	// The budget allows one set to be shrunk for every setsPerShrink, and at least fewestShrinks. Past that, only errors are followed up.
	setsPerShrink, fewestShrinks = 2, 20
	// shrinksAtOnce is fixed, as batch is.
	shrinksAtOnce = 4
	// fewChanges are shrunk by the rules at once.
	fewChanges = 4
)

// explain finds the smallest set for each new cause. Later sets avoid that of an error, which may hide others in its object.
func (s *search) explain() {
	fresh := slices.IndexFunc(s.causes, func(seen sighting) bool { return !seen.isSmallest })
	if fresh < 0 {
		return
	}
	waiting := slices.Clone(s.causes[fresh:])
	slices.SortStableFunc(waiting, func(a, b sighting) int { return a.severity.Compare(b.severity) })
	// One value often breaks many templates and fields. The first of them finds the set for the others.
	for s.causes = s.causes[:fresh]; len(waiting) > 0 && s.ctx.Err() == nil; {
		if s.shrinks >= max(s.budget/setsPerShrink, fewestShrinks) {
			s.outOfBudget = true
			waiting = lists.Filter(waiting, func(seen sighting) bool { return seen.severity == result.Error })
		}
		leaders := lists.UniqueBy(waiting, sighting.likeness)
		leaders = leaders[:min(len(leaders), shrinksAtOnce)]
		for i, done := range sideBySide(leaders, s.smallest) {
			s.causes, s.shrinks = append(s.causes, done), s.shrinks+1
			if done.severity != result.Error || done.blame != onChart {
				s.shrunk[done.likeness()]++
			}
			waiting = slices.DeleteFunc(waiting, func(other sighting) bool { return other.cause == leaders[i].cause })
		}
		waiting = slices.DeleteFunc(waiting, func(other sighting) bool { return s.follow(other) || s.shrunk[other.likeness()] >= mostAlike })
	}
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

// follow takes a sighting in if the smallest set of another cause shows it too.
func (s *search) follow(seen sighting) bool {
	for _, other := range s.causes {
		if other.start != seen.start || other.engine != seen.engine || !seen.changes.includes(other.changes) {
			continue
		}
		if _, shows := s.shows(seen, other.changes); shows {
			seen.changes = other.changes
			s.causes = append(s.causes, s.smallest(seen))
			return true
		}
	}
	return false
}

// byRendering shrinks a set for as long as the field at fault stays as it is. A rendering costs far less than the rules.
func (s *search) byRendering(seen sighting) set {
	if len(seen.finding.Objects) == 0 || len(seen.finding.Locations) == 0 {
		return seen.changes
	}
	at := seen.finding.Locations[0]
	fieldsWith := func(changes set) (_ []manifest.Fields, found bool) {
		var all []manifest.Fields
		for _, o := range s.objects(seen.start, changes) {
			if o.Template == seen.finding.Template && o.Ref.Kind() == at.Object.Kind() {
				own := maps.Clone(o.Fields)
				maps.DeleteFunc(own, func(path, _ string) bool { return at.Field == "" || !manifest.IsWithin(path, at.Field) })
				all = append(all, own)
			}
		}
		return all, len(all) > 0
	}
	wanted, found := fieldsWith(seen.changes)
	if !found {
		return seen.changes
	}
	return shrink(seen.changes, func(part set) bool {
		if s.ctx.Err() != nil {
			return false
		}
		got, _ := fieldsWith(part)
		return slices.EqualFunc(got, wanted, maps.Equal)
	})
}

func (s *search) smallest(seen sighting) sighting {
	holds := func(part set) bool {
		if s.ctx.Err() != nil {
			return false
		}
		_, found := s.shows(seen, part)
		return found
	}
	// Most often, only what reaches the finding's own template has a part in it.
	template := seen.start.release.Chart.Name + "/" + seen.finding.Template
	near := lists.Filter(seen.changes, func(c change) bool { return seen.start.fixes.has(c) || s.mayReach(c, template) })
	if seen.inInstall && !holds(seen.changes) {
		seen.inInstall = false
	}
	if len(near) < len(seen.changes) && holds(near) {
		seen.changes = near
	}
	if len(seen.changes) > fewChanges {
		if fewer := s.byRendering(seen); holds(fewer) {
			seen.changes = fewer
		}
	}
	seen.changes, seen.isSmallest = shrink(seen.changes, holds), true
	whole := seen.changes
	if len(seen.finding.Locations) > 0 && strings.Contains(seen.finding.Locations[0].Field, "volumeMounts") {
		whole = s.withVolumes(seen)
	}
	f, found := s.shows(seen, whole)
	if seen.blame = onValues; found {
		seen.finding, seen.changes = f, whole
		seen.blame = s.blameFor(seen)
	}
	return seen
}

func (s *search) mayReach(c change, template string) bool {
	return c.subject != ofValue || slices.ContainsFunc(s.flow.Values, func(value *flow.Value) bool {
		return overlap(value.Path, c.path) && slices.Contains(value.Templates, template)
	})
}
