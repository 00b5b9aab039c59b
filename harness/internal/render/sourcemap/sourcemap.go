// Package sourcemap finds the line of a template that wrote a field of a rendered object.
//
// It renders a marked copy of the templates, apart from the rendering that engines and rules see, and only when it is asked for a line.
package sourcemap

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Chart is a chart with its values, ready to be rendered.
type Chart struct {
	Name  string
	Files []File
	// Execute renders these texts in place of the chart's templates. Both maps are by File.Name.
	Execute func(templates map[string]string) (map[string]string, error)
}

// Map locates the objects of one release. It is safe for concurrent use.
type Map struct {
	load func() (Chart, error)

	mu     sync.Mutex
	opened bool
	chart  Chart
	// files and outputs are by File.Name. An output is nil if the file could not be rendered.
	files   map[string]*source
	defined map[string]definition
	outputs map[string]*output
	// whole has the outputs of a rendering of all files together, once that was needed.
	whole map[string]*output
}

// New does no work. Each call of load must give a fresh chart, since templates can change the values.
func New(load func() (Chart, error)) *Map { return &Map{load: load} }

// open loads the chart once. One that does not load has no files.
func (m *Map) open() {
	if m.opened {
		return
	}
	m.opened, m.files, m.outputs = true, map[string]*source{}, map[string]*output{}
	m.chart, _ = m.load()
	for _, file := range m.chart.Files {
		m.files[file.Name] = newSource(file)
	}
	m.defined = definitions(m.files)
}

// has reports whether the chart has a file of another map, unchanged. A nil map has none.
func (m *Map) has(other *source) bool {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open()
	own := m.files[other.Name]
	return own != nil && own.Text == other.Text
}

// prepare does for several templates, named from the chart's root, what alone does for one. If one fails, each is left to alone.
func (m *Map) prepare(templates []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open()
	var wanted []*source
	for _, template := range templates {
		name := m.chart.Name + "/" + template
		if _, tried := m.outputs[name]; !tried && m.files[name] != nil && !m.files[name].Static {
			wanted = append(wanted, m.files[name])
		}
	}
	if len(wanted) > 1 {
		maps.Copy(m.outputs, m.render(m.chart, wanted, m.neededBy(wanted...)))
	}
}

// alone renders one file, with only those others that it seems to need.
func (m *Map) alone(file *source) *output {
	if _, tried := m.outputs[file.Name]; !tried {
		if file.Static {
			m.outputs[file.Name] = staticOutput(file)
		} else {
			m.outputs[file.Name] = m.render(m.chart, []*source{file}, m.neededBy(file))[file.Name]
		}
	}
	return m.outputs[file.Name]
}

// neededBy lists the files with named templates, and those whose names occur in a needed file, as in a checksum annotation.
func (m *Map) neededBy(files ...*source) []*source {
	needed := slices.Clone(files)
	var others []*source
	for _, other := range m.files {
		switch {
		case other.Static || slices.Contains(files, other):
		case other.isPartial() || other.defines():
			needed = append(needed, other)
		default:
			others = append(others, other)
		}
	}
	for i := 0; i < len(needed); i++ {
		if user := needed[i]; strings.Contains(user.Text, "BasePath") || strings.Contains(user.Text, "/templates/") {
			others = slices.DeleteFunc(others, func(other *source) bool {
				named := slices.ContainsFunc(files, func(file *source) bool { return file.Chart == other.Chart }) &&
					strings.Contains(user.Text, path.Base(other.Name))
				if named {
					needed = append(needed, other)
				}
				return named
			})
		}
	}
	return needed[len(files):]
}

// together renders a file with all the others, as Helm does. That is slower, and right even if one file sets values for another.
func (m *Map) together(file *source) *output {
	if file.Static {
		return m.alone(file)
	}
	if m.whole == nil {
		m.whole = map[string]*output{}
		var marked, partials []*source
		for _, other := range m.files {
			if other.isPartial() && !other.Static {
				partials = append(partials, other)
			} else if !other.Static {
				marked = append(marked, other)
			}
		}
		if fresh, err := m.load(); err == nil {
			m.whole = m.render(fresh, marked, partials)
		}
	}
	return m.whole[file.Name]
}

// render gives the output of each marked file, and none if the chart does not render.
func (m *Map) render(chart Chart, marked, plain []*source) map[string]*output {
	in := &instrumenter{defined: m.defined, copies: map[string]string{}}
	templates, outputs := map[string]string{}, map[string]*output{}
	for _, file := range plain {
		templates[file.Name] = file.Text
	}
	for _, file := range marked {
		templates[file.Name] = in.file(file)
	}
	templates[chart.Name+"/templates/_seatrial.marked"] = in.partial()
	texts, err := chart.Execute(templates)
	if err != nil {
		return outputs
	}
	for _, file := range marked {
		outputs[file.Name] = newOutput(file, texts[file.Name], in.places)
	}
	return outputs
}
