package chart

import (
	"strings"
	"sync"

	helmchart "helm.sh/helm/v3/pkg/chart"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Cache keeps what rendering has worked out, for the many steps and engines that render the same chart.
// It is safe for concurrent use. A nil one keeps nothing.
type Cache struct {
	helm3   memo[inputs, merged[*helmchart.Chart]]
	helm4   memo[inputs, merged[*helm4chart.Chart]]
	actions memo[inputs, actions]
	outputs memo[outputKey, *variants]
	parsed  memo[renderedFile, manifest.Manifest]
	small   memo[inputs, bool]
	sizes   memo[*output, int]
	sources memo[outputKey, *SourceMap]
	steady  memo[outputKey, *steady]
	edited  memo[templateFile, []byte]
	// rendersWhole marks one for so few renderings that it would not pay to find the steady templates.
	rendersWhole bool
}

// NewCache gives an empty one.
func NewCache() *Cache { return new(Cache) }

type templateFile struct{ name, text string }

// instrumented is a templateEdit.
func (c *Cache) instrumented(name string, text []byte) ([]byte, bool) {
	file := templateFile{name, string(text)}
	edited, _ := c.orNew().edited.get(file, func() ([]byte, error) { return []byte(instrument(name, file.text)), nil })
	return edited, true
}

func (c *Cache) orNew() *Cache {
	if c == nil {
		return NewCache()
	}
	return c
}

// inputs stands for a chart, whatever its version, with its values.
type inputs struct{ origin, values string }

func (r Release) inputs() inputs { return inputs{r.Chart.origin, r.Values.String()} }

func (c *Cache) mergedHelm3(r Release) (merged[*helmchart.Chart], error) {
	return c.orNew().helm3.get(r.inputs(), r.mergeHelm3)
}

func (c *Cache) mergedHelm4(r Release) (merged[*helm4chart.Chart], error) {
	return c.orNew().helm4.get(r.inputs(), r.mergeHelm4)
}

func (c *Cache) objects(file renderedFile) (manifest.Manifest, error) {
	return c.orNew().parsed.get(file, file.parse)
}

// outputKey holds all that a rendering depends on, apart from what lookup finds.
type outputKey struct {
	inputs
	version, name, namespace string
	kubernetes, apiVersions  string
	revision, draw           int
	helm4                    bool
}

func (c *Cache) keyOf(r Release, cluster Capabilities, draw int) outputKey {
	key := outputKey{r.inputs(), r.Chart.Version, r.Name, r.Namespace, cluster.Kubernetes, strings.Join(cluster.APIVersions, " "), r.Revision, draw, r.Helm4}
	if !c.actionsOf(r).readRevision {
		key.revision = 0
	}
	return key
}

// SourceMap is the release's, shared with those that differ from it only in the chart's version or in their Helm.
func (c *Cache) SourceMap(r Release, cluster Capabilities) *SourceMap {
	key := c.keyOf(r, cluster, 0)
	// An engine with lookup may take other branches than one without, so the two share no map.
	key.version, key.helm4, key.draw = "", r.Helm4 && c.actionsOf(r).readHelmVersion, min(len(cluster.Objects), 1)
	sources, _ := c.orNew().sources.get(key, func() (*SourceMap, error) { return r.SourceMap(cluster), nil })
	return sources
}

// variants are the renderings of one key, which differ in what lookup found.
type variants struct {
	mu   sync.Mutex
	made []*output
}

func (c *Cache) output(r Release, cluster Capabilities, draw int) *output {
	if c == nil {
		return r.executeWhole(cluster, newChance(r, r.Revision, draw))
	}
	key := c.keyOf(r, cluster, draw)
	known, _ := c.outputs.get(key, func() (*variants, error) { return new(variants), nil })
	known.mu.Lock()
	defer known.mu.Unlock()
	for _, out := range known.made {
		if out.lookups.findSameIn(cluster) {
			return out
		}
	}
	spared, err := c.steadyOf(r, cluster)
	if err != nil {
		return &output{err: err, lookups: cluster.lookups(chance{})}
	}
	luck := newChance(r, key.revision, draw)
	out := spared.complete(r, cluster, luck)
	if out == nil {
		out = r.executeWhole(cluster, luck)
	}
	known.made = append(known.made, out)
	return out
}

func (c *Cache) steadyOf(r Release, cluster Capabilities) (*steady, error) {
	if c.rendersWhole {
		return nil, nil
	}
	key := outputKey{inputs: r.inputs(), name: r.Name, namespace: r.Namespace, kubernetes: cluster.Kubernetes}
	r.Chart = r.Chart.original()
	return c.steady.get(key, func() (*steady, error) { return r.findSteady(cluster) })
}

func (c *Cache) actionsOf(r Release) actions {
	found, _ := c.orNew().actions.get(r.inputs(), func() (actions, error) {
		m, err := c.mergedHelm3(r)
		if err != nil {
			return actions{readRevision: true, keepPlus: true}, err
		}
		return actionsOf(m), nil
	})
	return found
}

// memo works out the value of each key once.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, work func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]func() (V, error){}
	}
	if m.values[key] == nil {
		m.values[key] = sync.OnceValues(work)
	}
	value := m.values[key]
	m.mu.Unlock()
	return value()
}
