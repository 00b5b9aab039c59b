package release

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"
	fluxchartutil "github.com/fluxcd/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// Loader gets charts and files. *source.Loader is one.
type Loader interface {
	LoadNear(ctx context.Context, folder string, ref source.Ref) (*chart.Chart, error)
	Get(address string) ([]byte, error)
}

// Loaded is a deployment whose chart has been read.
type Loaded struct {
	Chart  *chart.Chart
	Values map[string]any
}

// Load gets the chart, and with it the values, some of which may be among its files.
func (d Deployment) Load(ctx context.Context, loader Loader) (loaded Loaded, err error) {
	if d.Chart.Absent != nil {
		return loaded, fmt.Errorf("chart: %w", d.Chart.Absent)
	}
	if loaded.Chart, err = loader.LoadNear(ctx, ".", d.Chart.Ref); err != nil {
		return loaded, fmt.Errorf("chart %s: %w", d.Chart.Shown, err)
	}
	if loaded.Values, err = merged(d.Values, loaded.Chart, loader); err != nil {
		return loaded, err
	}
	for _, parameter := range slices.SortedStableFunc(slices.Values(d.Parameters), func(a, b Parameter) int { return int(a.As - b.As) }) {
		if err := parameter.setInto(loaded.Values, loaded.Chart); err != nil {
			return loaded, fmt.Errorf("parameter %s: %w", parameter.Name, err)
		}
	}
	if len(d.Chart.Defaults) == 0 {
		return loaded, nil
	}
	defaults, err := merged(d.Chart.Defaults, loaded.Chart, loader)
	if err == nil {
		loaded.Chart, err = loaded.Chart.WithDefaults(defaults)
	}
	return loaded, err
}

func merged(layers []Values, from *chart.Chart, loader Loader) (map[string]any, error) {
	layers, err := withoutPatterns(layers, from)
	if err != nil {
		return nil, err
	}
	tree := map[string]any{}
	for _, layer := range layers {
		own, err := layer.read(from, loader)
		if err != nil {
			return nil, err
		}
		tree = fluxchartutil.MergeMaps(tree, runtime.DeepCopyJSON(own))
	}
	return tree, nil
}

func withoutPatterns(layers []Values, from *chart.Chart) (expanded []Values, err error) {
	for _, layer := range layers {
		if !layer.IsPattern {
			expanded = append(expanded, layer)
			continue
		}
		files := fstest.MapFS{}
		for _, file := range from.Raw() {
			files[file.Name] = new(fstest.MapFile)
		}
		names, err := doublestar.Glob(files, strings.TrimPrefix(layer.InChart, "/"), doublestar.WithFilesOnly())
		if err != nil || len(names) == 0 && !layer.Optional {
			return nil, fmt.Errorf("the chart %s has no file that matches %s", from.Name, layer.InChart)
		}
		for _, name := range names {
			if !slices.ContainsFunc(slices.Concat(layers, expanded), func(other Values) bool { return other.InChart == name }) {
				expanded = append(expanded, Values{InChart: name})
			}
		}
	}
	return expanded, nil
}

func (v Values) read(from *chart.Chart, loader Loader) (map[string]any, error) {
	switch {
	case v.URL != "":
		data, err := loader.Get(v.URL)
		if err != nil {
			return nil, err
		}
		return chart.ReadValuesFile(source.WithoutPassword(v.URL), data)
	case v.InChart != "":
		data, err := fileOf(from, v.InChart)
		if err != nil && !v.Optional {
			return nil, err
		}
		return chart.ReadValuesFile(v.InChart, data)
	}
	return v.Tree, nil
}

func fileOf(loaded *chart.Chart, name string) ([]byte, error) {
	name = strings.TrimPrefix(path.Clean(name), "/")
	data, found := loaded.Files(path.Dir(name))[path.Base(name)]
	if !found {
		return nil, fmt.Errorf("the chart %s has no file %s", loaded.Name, name)
	}
	return data, nil
}

// ReadValues reads a values file on disk.
func ReadValues(w *checkout.Workspace, file string) (Values, error) {
	text, err := w.Text(file)
	if err != nil {
		return Values{}, err
	}
	tree, err := chart.ReadValuesFile(w.Show(file), text)
	return Values{Tree: tree, File: file}, err
}

var comma = regexp.MustCompile(`\\?,`)

func (p Parameter) setInto(tree map[string]any, from *chart.Chart) (err error) {
	value := p.Value
	// Argo CD escapes commas, other than those of a list.
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
		value = comma.ReplaceAllLiteralString(value, `\,`)
	}
	switch p.As {
	case Typed:
		err = strvals.ParseInto(p.Name+"="+value, tree)
	case String:
		err = strvals.ParseIntoString(p.Name+"="+value, tree)
	default:
		content := []byte(p.Value)
		if p.As == FileInChart {
			if content, err = fileOf(from, p.Value); err != nil {
				return err
			}
		}
		err = strvals.ParseIntoFile(p.Name+"=file", tree, func([]rune) (any, error) { return string(content), nil })
	}
	if err != nil {
		// The parser's error would quote the value.
		return errors.New("it is not a valid argument of --set, or goes against the type of another value")
	}
	return nil
}
