package request

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/origins"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/result"
)

// givenLayers are those of Prepared.values, in its order.
func (c *Prepared) givenLayers(t Trial, ci map[string]any) (layers origins.Layers) {
	if d := t.subject.defined; d != nil {
		layers = append(layers, c.definedLayer(t))
	} else if len(t.subject.storedValues) > 0 {
		layers = append(layers, origins.Layer{Tree: t.subject.storedValues, Place: result.ValueLocation{File: "(the stored release)"}})
	} else if t.ValuesFile != "" {
		layers = append(layers, c.file(t.inChart("ci/"+t.ValuesFile), t.subject.ci[t.ValuesFile]).Layer(ci))
	}
	add := func(layer origins.Layer, isShared bool) {
		layer.Shared = isShared
		layers = append(layers, layer)
	}
	for _, file := range c.files {
		place := result.ValueLocation{File: source.WithoutPassword(file.name), RepositoryFile: inRepository(file.name)}
		if file.name == "-" {
			place.File = "(standard input)"
		}
		add(c.file(place, file.data).Layer(file.tree), true)
	}
	for _, rule := range t.reviewer.rules {
		if len(rule.Values) > 0 {
			add(c.configFile().LayerAt(script.Merge(rule.Values), rule.ValuesLine), !namesOneChart(rule, t.subject))
		}
	}
	for _, s := range c.settings {
		tree := map[string]any{}
		_ = s.parse(tree) // Prepare has checked each
		add(origins.Layer{Tree: tree, Place: result.ValueLocation{Flag: s.flagName()}}, true)
	}
	return layers
}

func namesOneChart(rule checkconfig.Rule, s *subject) bool {
	return rule.Chart == s.chart.Name || rule.Chart == s.name
}

// defaultLayers are the values.yaml files, each chart's over those of its subcharts.
func (c *Prepared) defaultLayers(t Trial) (layers origins.Layers) {
	for _, member := range slices.Backward(t.subject.chart.Members()) {
		place := t.inChart(path.Join(member.Folder, "values.yaml"))
		if member.Packed {
			place = result.ValueLocation{File: path.Join(member.Folder, "values.yaml"), Packed: true}
		}
		place.Default = true
		layer := c.file(place, member.File("values.yaml")).Layer(member.DefaultsFromTop(), member.Keys...)
		if d := t.subject.defined; d != nil && len(d.Chart.Defaults) > 0 && len(member.Keys) == 0 {
			layer.Passages = func() []origins.Passage { return c.passagesIn(t, d.Chart.Defaults) } // they have replaced that file
		}
		layers = append(layers, layer)
	}
	return layers
}

// definedLayer looks for a value in all that has gone into a definition, since Kustomize and the controllers merge without a trace.
func (c *Prepared) definedLayer(t Trial) origins.Layer {
	d := t.subject.defined
	passages := func() (all []origins.Passage) {
		for _, file := range append(slices.Clone(d.Definition.Inputs), d.Definition.File) {
			all = append(all, c.repositoryFile(d.workspace, file).Of(d.Definition.GetKind(), d.Definition.GetName())...)
		}
		return append(c.passagesIn(t, d.Values), all...)
	}
	return origins.Layer{Tree: d.values, Place: placeOf(d.workspace, d.Definition.File), Passages: sync.OnceValue(passages)}
}

// passagesIn lists the values files among a definition's layers.
func (c *Prepared) passagesIn(t Trial, layers []release.Values) (all []origins.Passage) {
	for _, layer := range layers {
		if layer.File != "" {
			all = append(all, c.repositoryFile(t.subject.defined.workspace, layer.File).Whole()...)
		} else if text := t.subject.chart.Members()[0].File(path.Clean(layer.InChart)); text != nil && layer.InChart != "values.yaml" {
			all = append(all, c.file(t.inChart(layer.InChart), text).Whole()...)
		}
	}
	return all
}

// fileKey tells apart the files of one name in the charts that are no folders.
type fileKey struct {
	place result.ValueLocation
	text  string
}

// file gives all trials the same, so that it is parsed once.
func (c *Prepared) file(place result.ValueLocation, data []byte) *origins.File {
	return c.lazyFile(fileKey{place, string(data)}, func() []byte { return data })
}

func (c *Prepared) lazyFile(key fileKey, read func() []byte) *origins.File {
	file, _ := c.parsed.Get(key, func() (*origins.File, error) { return origins.NewFile(key.place, read), nil })
	return file
}

func (c *Prepared) repositoryFile(w *checkout.Workspace, file string) *origins.File {
	return c.lazyFile(fileKey{place: placeOf(w, file)}, func() []byte { return w.Raw(w.Origin(file)) })
}

func (c *Prepared) configFile() *origins.File {
	place := result.ValueLocation{File: c.config.File, RepositoryFile: inRepository(c.config.File)}
	return c.lazyFile(fileKey{place: place}, func() []byte {
		if info, err := os.Stat(c.config.File); err != nil || !info.Mode().IsRegular() {
			return nil // a pipe has been read to its end
		}
		data, _ := yamlfile.ReadFile(c.config.File) // the rule's own line will do
		return data
	})
}

func placeOf(w *checkout.Workspace, file string) result.ValueLocation {
	return result.ValueLocation{File: w.Show(file), RepositoryFile: inRepository(w.Origin(file))}
}

// inChart is the place of a file of the trial's chart, named as a report names its templates.
func (t Trial) inChart(name string) result.ValueLocation {
	if t.ChartFolder == "" {
		return result.ValueLocation{File: name, Packed: true}
	}
	place := result.ValueLocation{File: path.Join(filepath.ToSlash(cmp.Or(t.Chart, ".")), name)}
	if filepath.IsLocal(t.ChartFolder) {
		place.RepositoryFile = path.Join(t.ChartFolder, name)
	}
	return place
}

// inRepository names a file as trial.FolderOf does a folder. It is empty for one that is not in the repository.
func inRepository(file string) string {
	named := path.Join(trial.FolderOf(filepath.Dir(file)), filepath.Base(file))
	if source.OnDisk(file) && trial.FolderOf(file) == "" && filepath.IsLocal(named) {
		return named
	}
	return ""
}
