// Package valuemap holds the values of one release against what package flow knows of its chart:
// which of them nothing reads, and which reach a field or a line.
package valuemap

import (
	"sync"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// Map is safe for concurrent use.
type Map struct {
	chart *chart.Chart
	given map[string]any
	// defaults are those of the chart and of all its subcharts, on or off. merged has the given values over them.
	defaults, merged func() map[string]any
	flow             func() *flow.Flow
	reads            func() *read
}

// New does no work. Nobody may change the given values afterwards.
func New(c *chart.Chart, given map[string]any) *Map {
	m := &Map{chart: c, given: given}
	m.defaults = sync.OnceValue(func() (tree map[string]any) {
		for _, member := range c.Members() {
			tree = loader.MergeMaps(member.DefaultsFromTop(), tree)
		}
		return tree
	})
	m.merged = sync.OnceValue(func() map[string]any { return loader.MergeMaps(m.defaults(), given) })
	m.flow = sync.OnceValue(func() *flow.Flow { return flow.With(c, given) })
	m.reads = sync.OnceValue(func() *read { return readsOf(m.flow()) })
	return m
}

// pathOf has Each for every index.
func pathOf(address chart.Address) (path flow.Path) {
	for _, hop := range address {
		path = path.Step(flow.Step{Key: hop.Key, Each: hop.IsItem})
	}
	return path
}
