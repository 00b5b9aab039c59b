package explore

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

// start is values that lint tries anyway: the defaults, or a ci/ file, with the user's over them.
type start struct {
	index   int
	release chart.Release
	// trials has one for each engine, and runs their results in the report.
	trials []request.Trial
	runs   []*result.Run
	// triggers spells the sets that start here.
	triggers func() request.Triggers
	// fixes are what it takes to render.
	fixes set
	// world has the fixes among its values, and not among its changes, so that the search may undo them.
	world world
}

// id names a set of this start.
func (from *start) id(changes set) string { return fmt.Sprint(from.index, changes.id()) }

// look gives a start its world. The defaults of the author's subcharts are in it even while those are off.
func (s *search) look(from *start) {
	var allOn set
	for _, sub := range s.flow.Subcharts {
		if switches := slices.Concat(sub.Conditions, sub.Tags); len(switches) > 0 && s.charts.owns(sub.Folder+"/") {
			allOn = allOn.with(newChange(ofValue, switches[0], true))
		}
	}
	values := script.Merge(s.valuesOf(from, allOn), s.valuesOf(from, nil))
	from.world = world{start: from, values: values}
	// A switch that nothing sets must stay unset.
	own := world{values: s.valuesOf(from, nil)}
	for _, c := range allOn {
		from.world.values = put(from.world.values, keysOf(c.path), own.at(c.path))
	}
}

// valuesOf is nil for values that Helm cannot merge.
func (s *search) valuesOf(from *start, changes set) map[string]any {
	renderer, err := s.prepared.Renderer(from.trials[0], changes.variation())
	if err != nil {
		return nil
	}
	values, _ := renderer.MergedValues()
	return values
}

// settle finds what a start needs to render. It is false if nothing was found.
func (s *search) settle(from *start) bool {
	s.look(from)
	out := outcome{start: from}
	fixed, stop := s.mend(from, nil, &out)
	if s.takeIn(out); stop != nil {
		return false
	}
	from.fixes = fixed
	from.world.values = from.world.with(fixed...).values
	return true
}

// isIncomplete reports whether only the chart's guards stop a start, for want of values that it does not give.
// A ci/ file or a GitOps definition is meant to be complete.
func (s *search) isIncomplete(from *start) bool {
	first := from.trials[0]
	given, _ := from.release.Values.Tree()
	isGiven := func(c change) bool { return c.subject == ofValue && world{values: given}.at(c.path) != nil }
	stop := s.probe(first, nil).stop
	return stop != nil && stop.isGuard && first.ValuesFile == "" && !first.IsDefined() && !slices.ContainsFunc(from.fixes, isGiven)
}

// excuse replaces the runs of an incomplete start by those with its fixes. Their findings are told later, as those of any other set.
func (s *search) excuse(from *start) {
	s.note("%s: the chart asks for values, so exploring starts from %s.", from.trials[0].Script.Name, s.trigger(from, 0, from.fixes).Flags)
	for engine, run := range from.runs {
		steps := slices.Clone(s.lintInFull(from, engine, from.fixes).run.Steps)
		for i := range steps {
			steps[i].Findings, steps[i].Misses = []result.Finding{}, nil
		}
		run.Steps = steps
	}
}

// distance grows with the values that a start gives.
func (from *start) distance() int { return len(from.release.Values.JSON) }
