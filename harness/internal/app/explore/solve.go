package explore

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/app/explore/samples"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// solver finds changes under which a condition holds. Only a rendering can confirm them.
type solver struct {
	flow    *flow.Flow
	samples *samples.Source
	// kubernetes and served describe the cluster. With anyCluster, nothing is known of it.
	kubernetes string
	served     map[string]bool
	anyCluster bool
	isPinned   func(keys []string) bool
}

// mostSolutions is how many ways to meet a condition are kept at each of its parts.
const mostSolutions = 4

// solve gives the worlds in which a condition may be as wanted, those with the fewest changes first. It keeps the changes that w has.
func (s solver) solve(c *flow.Condition, want truth, w world) (found []world) {
	if s.judge(c, w) == want {
		return []world{w}
	}
	switch {
	case c.Op == flow.Not:
		return s.solve(c.Operands[0], -want, w)
	case c.Op == flow.And && want == yes, c.Op == flow.Or && want == no:
		found = []world{w}
		for _, operand := range c.Operands {
			var next []world
			for _, partial := range found {
				next = append(next, s.solve(operand, want, partial)...)
			}
			found = fewest(next)
		}
	case len(c.Operands) > 0:
		// The last is the innermost, and so turns off the least.
		for _, operand := range slices.Backward(c.Operands) {
			found = append(found, s.solve(operand, want, w)...)
		}
	default:
		found = s.alternatives(c, want, w)
	}
	return fewest(lists.Filter(found, func(next world) bool { return s.judge(c, next) != -want }))
}

func fewest(worlds []world) []world {
	worlds = lists.UniqueBy(worlds, func(w world) string { return w.changes.id() })
	slices.SortStableFunc(worlds, func(a, b world) int { return len(a.changes) - len(b.changes) })
	return worlds[:min(len(worlds), mostSolutions)]
}

// alternatives are the worlds worth asking about one test.
func (s solver) alternatives(c *flow.Condition, want truth, w world) []world {
	found := []world{w}
	switch {
	case c.Op == flow.HasAPI:
		if api := fmt.Sprint(c.Constant); want == yes && samples.MayBeServed(api) {
			found = append(found, w.with(apiChange(api)))
		}
	case c.Op == flow.Enabled && s.isLibrary(c.Path):
	case c.Op == flow.Enabled:
		for _, path := range slices.Concat(s.switchesOf(c.Path)) {
			found = append(found, s.assignEach(w, path, want == yes)...)
		}
	case c.Path != "":
		values := slices.Concat(s.samples.For(c.Path), s.samples.Meeting(c), s.samples.Empty(c.Path))
		values = lists.Filter(values, func(value any) bool { return test(c, value) != -want })
		found = append(found, s.assignEach(w, c.Path, values...)...)
	}
	return found
}

// assignEach gives a world for each value that is a change. It may add to a list or a map that w has set, and undoes nothing else of w's.
func (s solver) assignEach(w world, path flow.Path, values ...any) (found []world) {
	for _, value := range values {
		c, possible := w.changeFor(path, value, s.example)
		if !possible || s.isPinned(keysOf(c.path)) || c.id == newChange(ofValue, c.path, w.at(c.path)).id {
			continue
		}
		isItem := len(c.path.Steps()) < len(path.Steps())
		undoes := func(made change) bool { return made.overlaps(c) && made.path.Within(c.path) && !isItem }
		if !slices.ContainsFunc(w.changes, undoes) {
			found = append(found, w.with(c))
		}
	}
	return found
}

// example is nil if no list or map is known for the path.
func (s solver) example(path flow.Path) any {
	found, _ := lists.First(s.samples.For(path), func(value any) bool { return samples.Below(value, flow.Step{Each: true}) != nil })
	return found
}
