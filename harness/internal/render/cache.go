package render

import (
	"strings"
	"sync"

	helmchart "helm.sh/helm/v3/pkg/chart"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
)

// Cache keeps what rendering has worked out, for the many steps and engines that render the same chart.
// It is safe for concurrent use. A nil one keeps nothing.
type Cache struct {
	helm3   memo.Map[inputs, merged[*helmchart.Chart]]
	helm4   memo.Map[inputs, merged[*helm4chart.Chart]]
	actions memo.Map[inputs, actions]
	outputs memo.Map[outputKey, *variants]
	split   memo.Map[helmOutput, string]
	parsed  memo.Map[renderedFile, manifest.Manifest]
	checked memo.Map[outputKey, struct{}]
	sources memo.Map[outputKey, *sourcemap.Map]
	steady  memo.Map[outputKey, *steady]
	edited  memo.Map[templateFile, []byte]

	roughSizes memo.Map[inputs, int]
	sizes      memo.Map[*output, int]
	packed     memo.Map[packedChart, int]

	// rendersWhole marks one for so few renderings that it would not pay to find the steady templates.
	rendersWhole bool
}

// Cached is the cluster with a new Cache.
func (c Cluster) Cached() Cluster {
	c.Cache = new(Cache)
	return c
}

type templateFile struct{ name, text string }

// instrumented is a templateEdit.
func (c *Cache) instrumented(name string, text []byte) ([]byte, bool) {
	file := templateFile{name, string(text)}
	edited, _ := c.orNew().edited.Get(file, func() ([]byte, error) { return []byte(instrument(name, file.text)), nil })
	return edited, true
}

func (c *Cache) orNew() *Cache {
	if c == nil {
		return new(Cache)
	}
	return c
}

// inputs stands for a chart, whatever its version, with its values.
type inputs struct{ origin, values string }

func (r Renderer) inputs() inputs { return inputs{r.Chart.Original().Digest, r.Values.String()} }

func (r Renderer) mergedHelm3() (merged[*helmchart.Chart], error) {
	return r.Cluster.Cache.orNew().helm3.Get(r.inputs(), r.mergeHelm3)
}

func (r Renderer) mergedHelm4() (merged[*helm4chart.Chart], error) {
	return r.Cluster.Cache.orNew().helm4.Get(r.inputs(), r.mergeHelm4)
}

type helmOutput struct {
	text  string
	helm4 bool
}

func (c *Cache) asHelmSplits(text string, helm4 bool) string {
	split, _ := c.orNew().split.Get(helmOutput{text, helm4}, func() (string, error) { return asHelmSplits(text, helm4), nil })
	return split
}

func (c *Cache) objects(file renderedFile) (manifest.Manifest, error) {
	return c.orNew().parsed.Get(file, file.parse)
}

// outputKey holds all that a rendering depends on, apart from what lookup finds.
type outputKey struct {
	inputs
	version, name, namespace string
	kubernetes, apiVersions  string
	revision, draw           int
	helm4                    bool
}

func (r Renderer) key(draw int) outputKey {
	key := outputKey{
		inputs: r.inputs(), version: r.Chart.Version, name: r.Name, namespace: r.Namespace,
		kubernetes: r.Cluster.Kubernetes, apiVersions: strings.Join(r.Cluster.APIVersions, " "),
		revision: r.Revision, draw: draw, helm4: r.Helm4,
	}
	if !r.actions().readRevision {
		key.revision = 0
	}
	return key
}

// SourceMap finds the lines behind the release's objects, and does no work until it is asked for one.
// It is shared with the releases that differ from this one only in the chart's version or in their Helm.
func (r Renderer) SourceMap() *sourcemap.Map {
	key := r.key(0)
	// An engine with lookup may take other branches than one without, so the two share no map.
	key.version, key.helm4, key.draw = "", r.Helm4 && r.actions().readHelmVersion, min(len(r.Cluster.Objects), 1)
	sources, _ := r.Cluster.Cache.orNew().sources.Get(key, func() (*sourcemap.Map, error) { return sourcemap.New(r.sources), nil })
	return sources
}

// variants are the renderings of one key, which differ in what lookup found.
type variants struct {
	mu   sync.Mutex
	made []*output
}

func (r Renderer) output(draw int) *output {
	if r.Cluster.Cache == nil {
		return r.executeWhole(newChance(r, r.Revision, draw))
	}
	key := r.key(draw)
	known, _ := r.Cluster.Cache.outputs.Get(key, func() (*variants, error) { return new(variants), nil })
	known.mu.Lock()
	defer known.mu.Unlock()
	for _, out := range known.made {
		if out.lookups.findSameIn(r.Cluster) {
			return out
		}
	}
	spared, err := r.steady()
	if err != nil {
		return &output{err: err, lookups: r.Cluster.lookups(chance{})}
	}
	luck := newChance(r, key.revision, draw)
	out := spared.complete(r, luck)
	if out == nil {
		out = r.executeWhole(luck)
	}
	known.made = append(known.made, out)
	return out
}

func (r Renderer) steady() (*steady, error) {
	if r.Cluster.Cache.rendersWhole {
		return nil, nil
	}
	key := outputKey{inputs: r.inputs(), name: r.Name, namespace: r.Namespace, kubernetes: r.Cluster.Kubernetes}
	r.Chart = r.Chart.Original()
	return r.Cluster.Cache.steady.Get(key, r.findSteady)
}

func (r Renderer) actions() actions {
	found, _ := r.Cluster.Cache.orNew().actions.Get(r.inputs(), func() (actions, error) {
		m, err := r.mergedHelm3()
		if err != nil {
			return actions{readRevision: true, keepPlus: true}, err
		}
		return actionsOf(m), nil
	})
	return found
}
