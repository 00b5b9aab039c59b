package explore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
)

const (
	// mostCures bounds the failures that one set is led past, and mostCandidates the cures that are tried for each.
	mostCures      = 40
	mostCandidates = 12
)

// mend adds the start's fixes to some changes, and then whatever else the chart asks for. It undoes none of the changes.
// It goes past a fault too, so that one does not hide the rest, and lints the smallest set that shows it. The stop is nil if the set renders.
func (s *search) mend(from *start, changes set, out *outcome) (set, *stop) {
	mended, seen := from.fixes.with(changes...), map[string]bool{}
	now := s.probe(from.trials[0], mended)
	for now.stop != nil {
		failure := now.stop
		seen[failure.key] = true
		if len(failure.broken) == 0 {
			out.arms = slices.AppendSeq(out.arms, render.ArmsOf(now.trace))
		}
		isKnown := slices.ContainsFunc(s.deadEnds, func(end deadEnd) bool { return end.stop.key == failure.key && mended.includes(end.changes) })
		if isKnown || len(seen) > mostCures || s.ctx.Err() != nil {
			return mended, failure
		}
		if !failure.isGuard {
			out.linted = append(out.linted, s.lintAll(from, s.culprit(from, mended, failure), false))
		}
		w := from.world.with(mended...)
		w.changes = changes
		var isCured bool
		if mended, now, isCured = s.cure(w, mended, failure, seen); !isCured {
			return mended, failure
		}
	}
	return mended, nil
}

// cure tries each kind of cure in turn. Within a kind, one that renders is better than one that leads to a new failure.
func (s *search) cure(w world, mended set, failure *stop, seen map[string]bool) (_ set, _ probing, isCured bool) {
	for _, candidates := range s.cures(w, failure) {
		var next set
		var after probing
		for _, candidate := range candidates[:min(len(candidates), mostCandidates)] {
			added := lists.Filter(candidate.changes, func(c change) bool { return !w.changes.has(c) })
			tried := mended.with(added...)
			now := s.probe(w.start.trials[0], tried)
			if now.stop == nil {
				return tried, now, true
			}
			breaksSchema := slices.ContainsFunc(added, func(c change) bool {
				return slices.ContainsFunc(now.stop.broken, func(path flow.Path) bool { return overlap(path, c.path) })
			})
			if !seen[now.stop.key] && !breaksSchema && (after.stop == nil || now.stop.isGuard && !after.stop.isGuard) {
				next, after = tried, now
			}
		}
		if after.stop != nil {
			return next, after, true
		}
	}
	return mended, probing{}, false
}

// cures lists the worlds that may get past a failure, by kind. Those that turn something off come last, since they give up what lies behind it.
func (s *search) cures(w world, failure *stop) [][]world {
	asked, guards := failure.broken, s.guardsAt(w, failure)
	var giving, takingAway []world
	for _, guard := range guards {
		asked = slices.Concat(asked, guard.Paths)
		for _, way := range s.solve(guard.Fails, no, w) {
			takesAway := func(c change) bool { return !isTruthy(c.value) && !w.changes.has(c) }
			if slices.ContainsFunc(way.changes, takesAway) {
				takingAway = append(takingAway, way)
			} else if len(way.changes) > len(w.changes) {
				giving = append(giving, way)
			}
		}
	}
	named := s.pathsIn(failure.message)
	if len(failure.stack) > 0 {
		named = slices.Concat(s.pathsAt(failure.stack[len(failure.stack)-1]), named)
	}
	named = lists.Unique(named)
	isEmpty := func(path flow.Path) bool { return !isTruthy(w.at(path)) }
	if len(failure.broken) > 0 {
		asked = asked[:1] // the others have their turn
	}
	if !failure.isGuard {
		return [][]world{s.filling(w, lists.Filter(named, isEmpty))}
	}
	return [][]world{s.filling(w, asked), giving, s.filling(w, lists.Filter(named, isEmpty)), takingAway, s.filling(w, named)}
}

func (s *search) filling(w world, paths []flow.Path) (found []world) {
	for _, path := range paths {
		found = append(found, s.assignEach(w, path, s.samples.Needed(path)...)...)
	}
	return found
}

// guardsAt lists those that may have stopped a rendering.
func (s *search) guardsAt(w world, failure *stop) []*flow.Guard {
	if !failure.isGuard || len(failure.stack) == 0 {
		return nil
	}
	at := failure.stack[len(failure.stack)-1]
	return lists.Filter(s.flow.Guards, func(guard *flow.Guard) bool {
		return guard.File == at.File && guard.Line == at.Line && s.judge(guard.Fails, w) != no
	})
}

// pathsAt lists the values that a line uses.
func (s *search) pathsAt(at interpret.Place) (paths []flow.Path) {
	for _, value := range s.flow.Values {
		if slices.ContainsFunc(value.Uses, func(use flow.Use) bool { return use.At.File == at.File && use.At.Line == at.Line }) {
			paths = append(paths, value.Path)
		}
	}
	return paths
}

var dottedName = regexp.MustCompile(`[A-Za-z_][\w-]*(\.[\w-]+)*`)

// pathsIn lists the values that a guard's message names, the longest names first. A subchart's leaves out the subchart's own key.
func (s *search) pathsIn(message string) (paths []flow.Path) {
	names := lists.Unique(dottedName.FindAllString(message, -1))
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(b, ".") - strings.Count(a, ".") })
	for _, name := range names {
		path := flow.Path(strings.TrimPrefix(name, "Values."))
		paths = append(paths, path)
		for _, sub := range s.flow.Subcharts {
			paths = append(paths, sub.Path.Join(path))
		}
	}
	return lists.Filter(paths, func(path flow.Path) bool { return s.flow.Value(path) != nil })
}
