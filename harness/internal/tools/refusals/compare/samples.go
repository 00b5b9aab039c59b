package compare

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/charts"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
)

//go:embed samples/*.yaml
var sampleFiles embed.FS

// sample is an object to mutate. Its body names no namespace.
type sample struct {
	body   *unstructured.Unstructured
	source string
	// own marks one of samples/, which are known to be harmless.
	own bool
}

func (s sample) kind() string { return s.body.GroupVersionKind().GroupKind().String() }

func (s sample) String() string {
	return fmt.Sprintf("%s/%s of %s", s.body.GetKind(), s.body.GetName(), s.source)
}

func samplesOf(objects manifest.Manifest, source string, own bool) []sample {
	objects = lists.Filter(objects, func(o manifest.Object) bool { return o.Body.GetName() != "" && o.Body.GetAPIVersion() != "" })
	return lists.Map(objects, func(o manifest.Object) sample {
		body := o.Body.DeepCopy()
		body.SetNamespace("")
		return sample{body, source, own}
	})
}

func ownSamples() (all []sample, err error) {
	files, err := fs.Glob(sampleFiles, "samples/*")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		objects, err := parse(sampleFiles, file)
		if err != nil {
			return nil, err
		}
		all = append(all, samplesOf(objects, file, true)...)
	}
	return all, nil
}

// loadSamples gives our own, those of the built-in charts, and those of the sources.
func loadSamples(ctx context.Context, kubernetes string, sources []string) ([]sample, error) {
	all, err := ownSamples()
	if err != nil {
		return nil, err
	}
	builtIn, err := fs.ReadDir(charts.FS(), ".")
	if err != nil {
		return nil, err
	}
	for _, folder := range builtIn {
		loaded, err := chart.LoadFS(charts.FS(), folder.Name())
		if err != nil {
			return nil, err
		}
		objects, err := rendered(loaded, kubernetes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder.Name(), err)
		}
		all = append(all, samplesOf(objects, folder.Name(), false)...)
	}
	for _, path := range sources {
		objects, err := read(ctx, path, kubernetes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, samplesOf(objects, filepath.Base(path), false)...)
	}
	return all, nil
}

func read(ctx context.Context, path, kubernetes string) (manifest.Manifest, error) {
	if extension := filepath.Ext(path); extension == ".yaml" || extension == ".yml" {
		return parse(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	}
	loaded, err := source.NewLoader(source.Options{Offline: true}).LoadNear(ctx, ".", source.Ref{Chart: path})
	if err != nil {
		return nil, err
	}
	return rendered(loaded, kubernetes)
}

func parse(files fs.FS, name string) (manifest.Manifest, error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	return manifest.ParseFile(string(text), name)
}

func rendered(loaded *chart.Chart, kubernetes string) (manifest.Manifest, error) {
	return render.New(chart.Release{Name: "app", Namespace: "apps", Chart: loaded, Revision: 1}, render.For(kubernetes)).Draw(0)
}

// deck deals each kind equally often. Within a kind, our own samples get half the draws, as they use more of its fields.
type deck [][][]sample

func newDeck(samples []sample) deck {
	return lists.Map(lists.Group(samples, sample.kind), func(ofKind []sample) [][]sample {
		return lists.Group(ofKind, func(s sample) bool { return s.own })
	})
}

func (d deck) deal(turn int, random *rand.Rand) sample {
	return pick(random, pick(random, d[turn%len(d)]))
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
