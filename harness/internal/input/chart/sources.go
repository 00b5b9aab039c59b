package chart

import (
	"bytes"
	"path"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	helmengine "helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v4/pkg/chart/common"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"
	helm4engine "helm.sh/helm/v4/pkg/engine"

	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
	"github.com/seatrial/seatrial/harness/result"
)

// SourceMap finds the lines of the templates behind a release's objects.
type SourceMap = sourcemap.Map

// Traced is rendered objects, and the map of the release that they came from.
type Traced = sourcemap.Traced

// Locate is a copy of a step's findings whose locations have their lines. It does no work if there is no finding, and never fails.
// The lines that it quotes are still to be redacted.
func Locate(findings []result.Finding, step Traced, earlier ...Traced) []result.Finding {
	return sourcemap.Locate(findings, step, earlier...)
}

// SourceMap does no work until the map is asked for a line. The map keeps what it renders, so share it.
func (r Release) SourceMap(cluster Capabilities) *SourceMap {
	return sourcemap.New(func() (sourcemap.Chart, error) {
		if r.Helm4 {
			return r.sourcesHelm4(cluster)
		}
		return r.sourcesHelm3(cluster)
	})
}

func (r Release) sourcesHelm3(cluster Capabilities) (sourcemap.Chart, error) {
	loaded, scope, err := r.scopeHelm3(cluster)
	if err != nil {
		return sourcemap.Chart{}, err
	}
	return sourceTree[*helmchart.Chart]{
		raw: func(c *helmchart.Chart) map[string][]byte {
			files := map[string][]byte{}
			for _, file := range c.Raw {
				files[file.Name] = file.Data
			}
			return files
		},
		setTemplates: func(c *helmchart.Chart, texts map[string]string) {
			c.Templates = nil
			for name, text := range texts {
				c.Templates = append(c.Templates, &helmchart.File{Name: name, Data: []byte(text)})
			}
		},
		execute: func(answers *lookups) (map[string]string, error) {
			return helmengine.RenderWithClientProvider(loaded, scope, answers)
		},
	}.chart(loaded, cluster), nil
}

func (r Release) sourcesHelm4(cluster Capabilities) (sourcemap.Chart, error) {
	loaded, scope, err := r.scopeHelm4(cluster)
	if err != nil {
		return sourcemap.Chart{}, err
	}
	return sourceTree[*helm4chart.Chart]{
		raw: func(c *helm4chart.Chart) map[string][]byte {
			files := map[string][]byte{}
			for _, file := range c.Raw {
				files[file.Name] = file.Data
			}
			return files
		},
		setTemplates: func(c *helm4chart.Chart, texts map[string]string) {
			c.Templates = nil
			for name, text := range texts {
				c.Templates = append(c.Templates, &common.File{Name: name, Data: []byte(text)})
			}
		},
		execute: func(answers *lookups) (map[string]string, error) {
			return helm4engine.RenderWithClientProvider(loaded, scope, answers)
		},
	}.chart(loaded, cluster), nil
}

// loadedChart is what the two SDKs' charts have in common.
type loadedChart[C any] interface {
	Dependencies() []C
	Name() string
	ChartFullPath() string
}

// sourceTree reads and replaces the templates of a chart and its subcharts.
type sourceTree[C loadedChart[C]] struct {
	raw          func(C) map[string][]byte
	setTemplates func(C, map[string]string)
	execute      func(*lookups) (map[string]string, error)
}

func (t sourceTree[C]) chart(root C, cluster Capabilities) sourcemap.Chart {
	var files []sourcemap.File
	charts := map[string]C{}
	var walk func(c C, folder string, packed bool)
	walk = func(c C, folder string, packed bool) {
		name := c.ChartFullPath()
		charts[name] = c
		raw := t.raw(c)
		for file, data := range raw {
			if static := strings.HasPrefix(file, "crds/"); static || strings.HasPrefix(file, "templates/") {
				files = append(files, sourcemap.File{
					Name: name + "/" + file, Path: path.Join(folder, file), Chart: name, Text: string(data), Static: static, Packed: packed,
				})
			}
		}
		for _, sub := range c.Dependencies() {
			within, isFolder := subchartFolder(raw, t.raw(sub), sub.Name())
			walk(sub, path.Join(folder, within), packed || !isFolder)
		}
	}
	walk(root, "", false)
	var halted error
	return sourcemap.Chart{Name: root.Name(), Files: files, Execute: func(templates map[string]string) (map[string]string, error) {
		if halted != nil {
			return nil, halted // that rendering may still hold the chart
		}
		for name, c := range charts {
			own := map[string]string{}
			for file, text := range templates {
				if strings.HasPrefix(file, name+"/templates/") {
					own[strings.TrimPrefix(file, name+"/")] = instrument(file, text)
				}
			}
			t.setTemplates(c, own)
		}
		var rendered map[string]string
		answers := cluster.lookups(chance{})
		err := answers.probe.watch(cluster.Interrupt, func() (err error) {
			rendered, err = t.execute(answers)
			return err
		})
		if Halts(err) {
			halted = err
			return nil, err
		}
		return rendered, err
	}}
}

// subchartFolder is the folder of a subchart within its parent, whatever its alias. An archive has none, and goes by its name.
func subchartFolder(parent, sub map[string][]byte, name string) (folder string, exists bool) {
	for file, data := range parent {
		if isMetadata, _ := path.Match("charts/*/Chart.yaml", file); isMetadata && bytes.Equal(data, sub["Chart.yaml"]) {
			return path.Dir(file), true
		}
	}
	return "charts/" + name, false
}
