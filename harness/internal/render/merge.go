package render

import (
	"maps"
	"slices"
	"strings"
	"sync"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// sdk is one Helm's way from a chart and values to what its templates get. Only arrange changes its arguments, and not the chart.
type sdk[C any] interface {
	load(*chart.Chart) (C, error)
	read(chart.Values) (map[string]any, error)
	// arrange gives a copy with the dependencies that the values turn on.
	arrange(loaded C, given map[string]any) (C, error)
	// contents also shows each template to visit.
	contents(c C, visit templateEdit) contents
	coalesce(c C, given map[string]any) (map[string]any, error)
	// alone gives the chart with no subcharts, and with other defaults.
	alone(c C, defaults map[string]any) C
}

type contents struct {
	defaults  map[string]any
	crds      []*renderedFile
	subcharts []string
}

// layout is a chart with the dependencies that some values turn on.
type layout struct {
	contents
	name    string
	program func() *program
	// bases is by the values that are given for the subcharts.
	bases *memo.Recent[string, map[string]any]
	// scopes is by the chart's version.
	scopes  memo.Map[string, map[string]any]
	actions memo.Map[struct{}, actions]
	packed  memo.Map[compression, int]
}

// mergedValues are a release's own, laid over the chart's. They share maps with those of other releases, so nothing may change them.
type mergedValues struct {
	*layout
	values map[string]any
}

type merged[C any] struct {
	chart C
	mergedValues
}

// merger keeps the work of one sdk. Helm copies all of a chart's values several times for each release, which takes longer than rendering.
type merger[C any] struct {
	sdk     sdk[C]
	loaded  *memo.Recent[string, C]
	layouts *memo.Recent[inputs, merged[C]]
	merged  *memo.Recent[inputs, merged[C]]
}

func newMerger[C any](helm sdk[C]) *merger[C] {
	return &merger[C]{
		sdk: helm, loaded: memo.NewRecent[string, C](keptCharts),
		layouts: memo.NewRecent[inputs, merged[C]](keptLayouts), merged: memo.NewRecent[inputs, merged[C]](keptReleases),
	}
}

func (r Renderer) mergedHelm3() (merged[*helmchart.Chart], error) {
	r.Cluster.Cache = r.Cluster.Cache.orNew()
	return r.Cluster.Cache.helm3.merge(r)
}

func (r Renderer) mergedHelm4() (merged[*helm4chart.Chart], error) {
	r.Cluster.Cache = r.Cluster.Cache.orNew()
	return r.Cluster.Cache.helm4.merge(r)
}

func (r Renderer) merged() (mergedValues, error) {
	if r.Helm4 {
		m, err := r.mergedHelm4()
		return m.mergedValues, err
	}
	m, err := r.mergedHelm3()
	return m.mergedValues, err
}

// MergedValues are the release's, laid over those of the chart and its subcharts. The caller must not change them.
func (r Renderer) MergedValues() (map[string]any, error) {
	m, err := r.merged()
	return m.values, err
}

func (g *merger[C]) load(c *chart.Chart) (C, error) {
	return g.loaded.Get(c.Original().Digest, func() (C, error) { return g.sdk.load(c.Original()) })
}

func (g *merger[C]) merge(r Renderer) (merged[C], error) {
	return g.merged.Get(r.inputs(), func() (m merged[C], _ error) {
		given, err := g.sdk.read(r.Values)
		if err != nil {
			return m, err
		}
		if m, err = g.arrange(r, given); err != nil {
			return m, err
		}
		m.values, err = g.coalesce(m, given)
		return m, err
	})
}

func (g *merger[C]) arrange(r Renderer, given map[string]any) (m merged[C], _ error) {
	loaded, err := g.load(r.Chart)
	if err != nil {
		return m, err
	}
	cache, origin := r.Cluster.Cache, r.Chart.Original().Digest
	names, err := cache.switches.Get(origin, func() (map[string]bool, error) {
		described, err := cache.helm3.load(r.Chart)
		if err != nil {
			return nil, err
		}
		return addSwitchNames(map[string]bool{}, described), nil
	})
	if err != nil {
		return m, err
	}
	switches := within(given, names)
	return g.layouts.Get(inputs{origin, keyOf(switches)}, func() (merged[C], error) {
		if m.chart, err = g.sdk.arrange(loaded, switches); err != nil {
			return m, err
		}
		templates := map[string]string{}
		m.layout = &layout{name: r.Chart.Name, bases: memo.NewRecent[string, map[string]any](keptBases)}
		m.contents = g.sdk.contents(m.chart, func(name string, text []byte) ([]byte, bool) {
			templates[name] = textOf(text)
			return nil, false
		})
		m.program = sync.OnceValue(func() *program { return cache.program(origin, templates) })
		return m, nil
	})
}

// keyOf tells an integer from a float, as templates can.
func keyOf(tree map[string]any) string {
	values, _ := chart.NewValues(tree) // it was read from JSON
	return values.String()
}

// addSwitchNames collects each key on the way to a value that may turn a dependency on or off.
func addSwitchNames(names map[string]bool, c *helmchart.Chart) map[string]bool {
	for _, subchart := range c.Dependencies() {
		names[subchart.Name()], names[chartutil.GlobalKey], names["tags"] = true, true, true
		addSwitchNames(names, subchart)
	}
	for _, dependency := range c.Metadata.Dependencies {
		conditions := strings.Split(strings.TrimSpace(dependency.Condition), ",")
		for _, path := range slices.Concat(conditions, dependency.Tags, []string{dependency.Name, dependency.Alias}) {
			for _, name := range append(strings.Split(path, "."), path) {
				names[name] = true
			}
		}
	}
	return names
}

// within leaves out the keys that are not named, at any depth.
func within(tree map[string]any, names map[string]bool) map[string]any {
	kept := map[string]any{}
	for key, value := range tree {
		if entries, isMap := value.(map[string]any); isMap && names[key] {
			kept[key] = within(entries, names)
		} else if names[key] {
			kept[key] = value
		}
	}
	return kept
}

// coalesce has Helm lay the chart's own values over only those defaults that they meet, and takes the rest from an earlier merge.
// The values of subcharts and the globals act on each other, so they are merged whole.
func (g *merger[C]) coalesce(m merged[C], given map[string]any) (map[string]any, error) {
	own, shared := map[string]any{}, map[string]any{}
	for key, value := range given {
		if key == chartutil.GlobalKey && len(m.subcharts) > 0 || slices.Contains(m.subcharts, key) {
			shared[key] = value
		} else {
			own[key] = value
		}
	}
	base, err := m.bases.Get(keyOf(shared), func() (map[string]any, error) { return g.sdk.coalesce(m.chart, shared) })
	if err != nil {
		return nil, err
	}
	met, err := g.sdk.coalesce(g.sdk.alone(m.chart, metBy(own, m.defaults)), own)
	return overlaid(base, met, own), err
}

func metBy(given, defaults map[string]any) map[string]any {
	met := map[string]any{}
	for key, value := range given {
		entries, isMap := value.(map[string]any)
		if below, isMapToo := defaults[key].(map[string]any); isMap && isMapToo {
			met[key] = metBy(entries, below)
		} else if below, has := defaults[key]; has {
			met[key] = below
		}
	}
	return met
}

// overlaid is a base that has what met has, or lacks, at each given key.
func overlaid(base, met, given map[string]any) map[string]any {
	all := maps.Clone(base)
	for key, value := range given {
		entries, isMap := value.(map[string]any)
		below, isMapToo := base[key].(map[string]any)
		if result, has := met[key]; isMap && isMapToo {
			all[key] = overlaid(below, result.(map[string]any), entries)
		} else if has {
			all[key] = result
		} else {
			delete(all, key)
		}
	}
	return all
}
