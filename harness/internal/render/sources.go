package render

import (
	"bytes"
	"path"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	helmengine "helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v4/pkg/chart/common"
	helm4chart "helm.sh/helm/v4/pkg/chart/v2"
	helm4engine "helm.sh/helm/v4/pkg/engine"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
)

func (r Renderer) sources() (sourcemap.Chart, error) {
	if r.Helm4 {
		return r.sourcesHelm4()
	}
	return r.sourcesHelm3()
}

func (r Renderer) sourcesHelm3() (sourcemap.Chart, error) {
	loaded, scope, err := r.scopeHelm3()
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
	}.chart(loaded, r.Cluster), nil
}

func (r Renderer) sourcesHelm4() (sourcemap.Chart, error) {
	loaded, scope, err := r.scopeHelm4()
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
	}.chart(loaded, r.Cluster), nil
}

// sourceTree reads and replaces the templates of a chart and its subcharts.
type sourceTree[C chart.Loaded[C]] struct {
	raw          func(C) map[string][]byte
	setTemplates func(C, map[string]string)
	execute      func(*lookups) (map[string]string, error)
}

func (t sourceTree[C]) chart(root C, cluster Cluster) sourcemap.Chart {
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
		if chart.Halts(err) {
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
