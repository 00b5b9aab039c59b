package explore

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

// outcome is what became of a pack.
type outcome struct {
	start *start
	// linted has the sets that the rules were asked about: each smallest one that fails for a fault, and then the one that renders.
	linted []lintedSet
	// arms are those that were taken on the way to a failure.
	arms     []interpret.Arm
	deadEnds []deadEnd
	// rendered are the jobs of the set that renders. The crowdedOut failed in its company, and the blocked by themselves.
	rendered, crowdedOut []*job
	blocked              []blockedJob
}

type lintedSet struct {
	changes set
	renders bool
	// engines has the result of each of the start's trials.
	engines []linting
}

type blockedJob struct {
	*job
	by *stop
}

// deadEnd is a smallest set with which the chart does not render, and for which no cure was found.
type deadEnd struct {
	changes set
	stop    *stop
}

func (s *search) leadsToDeadEnd(changes set) bool {
	return slices.ContainsFunc(s.deadEnds, func(end deadEnd) bool { return changes.includes(end.changes) })
}

// attempt lints as many of a pack's jobs as render together. It only reads the search.
func (s *search) attempt(p *pack) outcome {
	out := outcome{start: p.jobs[0].start}
	for len(p.jobs) > 0 && s.ctx.Err() == nil {
		mended, failure := s.mend(out.start, p.changes, &out)
		if failure == nil {
			out.rendered, out.linted = p.jobs, append(out.linted, s.lintAll(out.start, mended, true))
			break
		}
		culprit := s.culprit(out.start, mended, failure)
		out.deadEnds = append(out.deadEnds, deadEnd{culprit, failure})
		own := lists.Filter(culprit, p.changes.has)
		isBlocked := func(j *job) bool { return j.changes.includes(own) }
		rest := slices.DeleteFunc(slices.Clone(p.jobs), isBlocked)
		for _, j := range lists.Filter(p.jobs, isBlocked) {
			out.blocked = append(out.blocked, blockedJob{j, failure})
		}
		if len(rest) == len(p.jobs) {
			hasPart := func(j *job) bool { return j.changes.has(own[len(own)-1]) }
			out.crowdedOut, rest = append(out.crowdedOut, lists.Filter(rest, hasPart)...), slices.DeleteFunc(rest, hasPart)
		}
		p = packOf(rest...)
	}
	return out
}

// culprit is the smallest part of a set that fails in the same way.
func (s *search) culprit(from *start, changes set, failure *stop) set {
	for _, end := range s.deadEnds {
		if end.stop.key == failure.key && changes.includes(end.changes) {
			return end.changes
		}
	}
	return shrink(changes, func(part set) bool {
		if s.ctx.Err() != nil {
			return false
		}
		other := s.probe(from.trials[0], part).stop
		return other != nil && other.key == failure.key
	})
}

func (s *search) lintAll(from *start, changes set, renders bool) lintedSet {
	done := lintedSet{changes: changes, renders: renders}
	for engine := range from.trials {
		done.engines = append(done.engines, s.lint(from, engine, changes))
	}
	return done
}

// takeIn adds an outcome to what the search knows.
func (s *search) takeIn(out outcome) {
	s.reach(out.arms, nil)
	for _, done := range out.linted {
		s.notice(out.start, done)
		if id := out.start.id(done.changes); !done.renders || s.linted[id] {
			s.failed++
			continue
		}
		s.linted[out.start.id(done.changes)] = true
		s.sets = append(s.sets, world{start: out.start, changes: done.changes})
		for _, engine := range done.engines {
			s.reach(engine.arms, &world{start: out.start, changes: done.changes})
		}
	}
	for _, end := range out.deadEnds {
		s.failed++
		if len(end.changes) > 0 && !s.leadsToDeadEnd(end.changes) {
			s.deadEnds, s.avoid = append(s.deadEnds, end), append(s.avoid, end.changes)
		}
	}
	for _, j := range out.rendered {
		j.rendered = true
	}
	for _, j := range out.blocked {
		if j.arm != nil {
			j.arm.obstacle = j.by.obstacle()
		}
	}
}
