package chart

import (
	"strings"
	"sync"
	"sync/atomic"

	helmchart "helm.sh/helm/v3/pkg/chart"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
)

// Cache keeps what rendering has worked out, for the many steps and engines that render the same chart.
// It is safe for concurrent use. A nil one keeps nothing.
type Cache struct {
	helm3   memo[inputs, merged[*helmchart.Chart]]
	helm4   memo[inputs, merged[*helm4chart.Chart]]
	actions memo[inputs, actions]
	outputs memo[outputKey, *variants]
	parsed  memo[renderedFile, manifest.Manifest]
	sizes   memo[inputs, int]
	sources memo[outputKey, *SourceMap]
	steady  memo[outputKey, *steady]
	// seconds is how far the clock of the latest rendering was ahead.
	seconds atomic.Int64
	// rendersWhole marks one for so few renderings that it would not pay to find the steady templates.
	rendersWhole bool
}

// NewCache gives an empty one.
func NewCache() *Cache { return new(Cache) }

func (c *Cache) nextEdit() templateEdit { return replaceFunctions(c.seconds.Add(1)) }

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
	key.version, key.helm4, key.draw = "", false, min(len(cluster.Objects), 1)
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
		return r.execute(cluster, unedited)
	}
	known, _ := c.outputs.get(c.keyOf(r, cluster, draw), func() (*variants, error) { return new(variants), nil })
	known.mu.Lock()
	defer known.mu.Unlock()
	for _, out := range known.made {
		if out.lookups.findSameIn(cluster) {
			return out
		}
	}
	out := c.steadyOf(r, cluster).complete(r, cluster)
	if out == nil {
		out = r.execute(cluster, c.nextEdit())
	}
	known.made = append(known.made, out)
	return out
}

func (c *Cache) steadyOf(r Release, cluster Capabilities) *steady {
	if c.rendersWhole {
		return nil
	}
	key := outputKey{inputs: r.inputs(), name: r.Name, namespace: r.Namespace, kubernetes: cluster.Kubernetes}
	found, _ := c.steady.get(key, func() (*steady, error) { return r.findSteady(cluster), nil })
	return found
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
