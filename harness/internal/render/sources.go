package render

import (
	"bytes"
	"path"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
)

// sources gives the release to a source map.
func (r Renderer) sources() (sourcemap.Chart, error) {
	r.Cluster.Cache = r.Cluster.Cache.orNew() // so that its renderings share the merged chart
	m, err := r.mergedHelm3()
	if err != nil {
		return sourcemap.Chart{}, err
	}
	var halted error
	execute := func(templates map[string]string) (map[string]string, error) {
		if halted != nil {
			return nil, halted // it would only halt again, and as late
		}
		files, err := r.executeInstead(m.chart, templates)
		if chart.Halts(err) {
			halted = err
		}
		return files, err
	}
	files := sourceFiles(editedHelm3(m.chart, m.chart.Name(), unedited), "", false)
	return sourcemap.Chart{Name: m.chart.Name(), Files: files, Execute: execute}, nil
}

// executeInstead runs other texts in the place of all of a chart's templates. A new name adds a template to the chart itself.
func (r Renderer) executeInstead(root *helmchart.Chart, templates map[string]string) (map[string]string, error) {
	if m, err := r.merged(); err == nil {
		out := r.interpret(m, r.Cluster.Cache.link(templates), chance{})
		if out.err != nil || out.isComplete {
			return out.texts(), out.err
		}
	}
	own := rawFiles(root)
	for name := range templates {
		within := strings.TrimPrefix(name, root.Name()+"/")
		if _, known := own[within]; !known && strings.HasPrefix(within, "templates/") {
			r.added = append(r.added, within)
		}
	}
	return r.execute(func(name string, _ []byte) ([]byte, bool) {
		text, keep := templates[name]
		return []byte(instrument(name, text)), keep
	}, r.Cluster.lookups(chance{}))
}

// sourceFiles lists the templates and CRDs of a chart in a folder, and those of its subcharts.
func sourceFiles(c *helmchart.Chart, folder string, packed bool) (files []sourcemap.File) {
	name := c.ChartFullPath()
	for _, file := range c.Raw {
		if static := strings.HasPrefix(file.Name, "crds/"); static || strings.HasPrefix(file.Name, "templates/") {
			files = append(files, sourcemap.File{
				Name: name + "/" + file.Name, Path: path.Join(folder, file.Name), Chart: name,
				Text: textOf(file.Data), Static: static, Packed: packed,
			})
		}
	}
	for _, sub := range c.Dependencies() {
		within, isFolder := subchartFolder(rawFiles(c), rawFiles(sub), sub.Name())
		files = append(files, sourceFiles(sub, path.Join(folder, within), packed || !isFolder)...)
	}
	return files
}

func rawFiles(c *helmchart.Chart) map[string][]byte {
	files := map[string][]byte{}
	for _, file := range c.Raw {
		files[file.Name] = file.Data
	}
	return files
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
