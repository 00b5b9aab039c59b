package explore

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// mostCovers is how many sets are deployed for the sake of their objects.
const mostCovers = 4

// Deployable is the request for check to run: its own trials, a few sets of values that together have each chart's objects,
// and the set of each fault. It holds only the request's shard.
func (e Exploration) Deployable() (*request.Prepared, error) {
	all := *e.prepared
	all.Trials, all.Options.Shard, all.Notes = trial.Share(all.Options, all.Trials), "", slices.Clone(e.notes)
	for _, s := range e.searches {
		told := len(s.notes)
		var sets []world
		for _, from := range lists.Filter(s.starts, s.isIncomplete) {
			all.Trials = slices.DeleteFunc(all.Trials, func(t request.Trial) bool {
				return slices.ContainsFunc(from.trials, func(own request.Trial) bool { return own.Script == t.Script })
			})
			sets = append(sets, world{start: from, changes: from.fixes})
		}
		sets = slices.Concat(sets, s.covers(), s.faultySets())
		for _, w := range lists.UniqueBy(sets, func(w world) string { return w.start.id(w.changes) }) {
			// A real program would stumble over a name or an address that was made up.
			standIn := slices.ContainsFunc(w.changes, func(c change) bool {
				_, isBool := c.value.(bool)
				return !isBool && c.subject != ofRelease
			})
			for engine, t := range w.start.trials {
				varied, err := e.prepared.Deployable(t, w.changes.variation(), s.trigger(w.start, engine, w.changes).Flags, standIn)
				if err != nil {
					return nil, err
				}
				all.Trials = append(all.Trials, varied)
			}
		}
		all.Notes = append(all.Notes, s.notes[told:]...)
	}
	return &all, nil
}

func (s *search) faultySets() (sets []world) {
	for _, seen := range s.causes {
		if slices.ContainsFunc(seen.tellings, func(one telling) bool { return one.finding.Counts() }) && !seen.changes.touches(ofAPI) {
			sets = append(sets, world{start: seen.start, changes: seen.changes})
		}
	}
	return sets
}

// KeepUndeployed adds to check's report what no run could show: the coverage, and the faults that need an API which the cluster lacks.
func (e Exploration) KeepUndeployed(found *result.Report) {
	for _, s := range e.searches {
		found.Coverage = append(found.Coverage, s.coverage())
		for _, seen := range lists.Filter(s.causes, func(seen sighting) bool { return seen.changes.touches(ofAPI) }) {
			for _, one := range seen.tellings {
				t := seen.start.trials[one.engine]
				run := t.Result()
				run.Scenario += " " + one.finding.With.Flags
				addFinding(&run, t, one.step, one.finding)
				found.Runs = append(found.Runs, run)
			}
		}
	}
	analysis.Classify(found)
}

// shape stands for an object whatever values name it.
type shape struct{ template, kind string }

func (s *search) shapes(from *start, changes set) []shape {
	root := from.release.Chart.Name + "/"
	own := lists.Filter(s.objects(from, changes), func(o manifest.Object) bool { return s.charts.owns(root + o.Template) })
	return lists.Unique(lists.Map(own, func(o manifest.Object) shape { return shape{o.Template, o.Ref.Kind()} }))
}

// covers plans a few sets that together render each object that the starts do not. It leaves out the values that no object needs.
func (s *search) covers() (planned []world) {
	covered := map[shape]bool{}
	cover := func(w world) {
		for _, own := range s.shapes(w.start, w.changes) {
			covered[own] = true
		}
	}
	for _, from := range s.starts {
		cover(world{start: from, changes: from.fixes})
	}
	var missed []shape
	for _, tried := range s.sets {
		for _, wanted := range s.shapes(tried.start, tried.changes) {
			if covered[wanted] || slices.Contains(missed, wanted) {
				continue
			}
			way := world{start: tried.start, changes: shrink(tried.changes, func(part set) bool {
				return slices.Contains(s.shapes(tried.start, part), wanted)
			})}
			switch at := slices.IndexFunc(planned, func(w world) bool { return s.canJoin(w, way) }); {
			case at >= 0:
				planned[at].changes = planned[at].changes.with(way.changes...)
				cover(planned[at])
			case len(planned) < mostCovers && s.canRun(way.start, way.changes):
				planned = append(planned, way)
				cover(way)
			default:
				missed = append(missed, wanted)
			}
		}
	}
	if missed = lists.Filter(missed, func(own shape) bool { return !covered[own] }); len(missed) > 0 {
		s.note("%s: no set that was deployed for its objects has %s. Each has an error, needs what the cluster lacks, or did not fit in %d sets.",
			s.starts[0].trials[0].Chart,
			words.List(lists.Map(missed, func(own shape) string { return fmt.Sprintf("the %s of %s", own.kind, own.template) })), mostCovers)
	}
	return planned
}

// canJoin holds if two sets together still have the objects of each.
func (s *search) canJoin(a, b world) bool {
	both := a.changes.with(b.changes...)
	if a.start != b.start || !both.includes(a.changes) {
		return false
	}
	wanted := lists.Unique(s.shapes(a.start, a.changes), s.shapes(b.start, b.changes))
	return len(lists.Common(wanted, s.shapes(a.start, both))) == len(wanted) && s.canRun(a.start, both)
}

// canRun is false for a set that is known to fail where its start does not, or that needs something which nobody supplies.
func (s *search) canRun(from *start, changes set) bool {
	if changes.touches(ofAPI) {
		return false
	}
	for engine := range from.trials {
		own := lists.Map(findingsOf(s.lint(from, engine, from.fixes).run), causeOf)
		if slices.ContainsFunc(findingsOf(s.lint(from, engine, changes).run), func(f result.Finding) bool {
			return !slices.Contains(own, causeOf(f)) && (f.Severity == result.Error || lacksSupply(f, changes))
		}) {
			return false
		}
	}
	return true
}
