package render

import (
	"strings"
	"sync"

	helmchart "helm.sh/helm/v3/pkg/chart"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
)

// How much a Cache keeps at least. It holds at most twice as much.
const (
	keptCharts = 16
	// keptLayouts counts the choices of subcharts. Each has its own runs of every template.
	keptLayouts  = 4
	keptBases    = 4
	keptReleases = 16
	// keptOutputs is for the steps, engines and draws of the releases that are being worked on.
	keptOutputs = 96
	// keptText is in bytes, for templates and large files, and keptObjects for what templates give. With all that is known of its objects, that takes forty times as much.
	keptText, keptObjects = 8 << 20, 2 << 20
	// keptRuns is for each file, and is never exceeded. Past the first few, their texts may have keptRunText bytes.
	keptRuns, fewRuns, keptRunText = 32, 6, 96 << 10
	keptSourceMaps                 = 8
)

// Cache keeps what rendering has lately worked out, for the many values, steps and engines that render the same chart.
// It is safe for concurrent use. A nil one keeps nothing.
type Cache struct {
	helm3    *merger[*helmchart.Chart]
	helm4    *merger[*helm4chart.Chart]
	switches *memo.Recent[string, map[string]bool]
	programs *memo.Recent[programKey, *program]
	files    *memo.Recent[namedText, *interpret.File]

	actions *memo.Recent[inputs, actions]
	checked *memo.Recent[outputKey, struct{}]
	sources *memo.Recent[outputKey, *sourcemap.Map]
	outputs *memo.Recent[outputKey, *variants]
	texts   *memo.Recent[namedText, *renderedFile]
	// large has CRDs and dashboards, which seldom change, and must not be pushed out by what does.
	parsed, large *memo.Recent[objectsKey, manifest.Manifest]

	roughSizes *memo.Recent[inputs, int]
	sizes      *memo.Recent[sizedOutput, int]
	packed     *memo.Recent[packedChart, int]
}

func newCache() *Cache {
	return &Cache{
		helm3:      newMerger[*helmchart.Chart](helm3{}),
		helm4:      newMerger[*helm4chart.Chart](helm4{}),
		switches:   memo.NewRecent[string, map[string]bool](keptCharts),
		programs:   memo.NewRecent[programKey, *program](keptLayouts),
		files:      memo.NewWeighed[namedText, *interpret.File](keptText, namedText.size),
		actions:    memo.NewRecent[inputs, actions](keptReleases),
		checked:    memo.NewRecent[outputKey, struct{}](keptOutputs),
		sources:    memo.NewRecent[outputKey, *sourcemap.Map](keptSourceMaps),
		outputs:    memo.NewRecent[outputKey, *variants](keptOutputs),
		texts:      memo.NewWeighed[namedText, *renderedFile](keptObjects, namedText.size),
		large:      memo.NewWeighed[objectsKey, manifest.Manifest](keptText, objectsKey.size),
		parsed:     memo.NewWeighed[objectsKey, manifest.Manifest](keptObjects, objectsKey.size),
		roughSizes: memo.NewRecent[inputs, int](keptReleases),
		sizes:      memo.NewRecent[sizedOutput, int](keptReleases),
		packed:     memo.NewRecent[packedChart, int](keptCharts),
	}
}

// Cached is the cluster with a new Cache.
func (c Cluster) Cached() Cluster {
	c.Cache = newCache()
	return c
}

func (c *Cache) orNew() *Cache {
	if c == nil {
		return newCache()
	}
	return c
}

type namedText struct{ name, text string }

func (t namedText) size() int { return len(t.text) }

// inputs stands for a chart, whatever its version, with its values.
type inputs struct{ origin, values string }

func (r Renderer) inputs() inputs { return inputs{r.Chart.Original().Digest, r.Values.String()} }

// outputKey holds all that a rendering depends on, apart from what lookup finds.
type outputKey struct {
	inputs
	version, name, namespace string
	kubernetes, apiVersions  string
	revision, draw           int
	helm4                    bool
}

func (r Renderer) key(draw int) outputKey {
	return outputKey{
		inputs: r.inputs(), version: r.Chart.Version, name: r.Name, namespace: r.Namespace,
		kubernetes: r.Cluster.Kubernetes, apiVersions: strings.Join(r.Cluster.APIVersions, " "),
		revision: r.Revision, draw: draw, helm4: r.Helm4,
	}
}

// SourceMap finds the lines behind the release's objects, and does no work until it is asked for one.
// It is shared with the releases that differ from this one only in the chart's version or in their Helm.
func (r Renderer) SourceMap() *sourcemap.Map {
	key, reads := r.key(0), r.actions()
	// An engine with lookup may take other branches than one without, so the two share no map.
	key.version, key.helm4, key.draw = "", r.Helm4 && reads.readHelmVersion, min(len(r.Cluster.Objects), 1)
	if !reads.readRevision {
		key.revision = 0
	}
	r.Cluster.Witness = nil
	sources, _ := r.Cluster.Cache.orNew().sources.Get(key, func() (*sourcemap.Map, error) { return sourcemap.New(r.sources), nil })
	return sources
}

// variants are the renderings of one key, which differ in what lookup found.
type variants struct {
	mu   sync.Mutex
	made []*output
}

func (r Renderer) output(draw int) *output {
	r.Cluster.Cache = r.Cluster.Cache.orNew()
	known, _ := r.Cluster.Cache.outputs.Get(r.key(draw), func() (*variants, error) { return new(variants), nil })
	known.mu.Lock()
	defer known.mu.Unlock()
	for _, out := range known.made {
		if out.answers.holdIn(r.Cluster) {
			return out
		}
	}
	out := r.render(newChance(r, draw))
	known.made = append(known.made, out)
	return out
}
