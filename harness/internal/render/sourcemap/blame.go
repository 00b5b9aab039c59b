package sourcemap

import (
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// Line is a line of the template with that File.Name.
type Line struct {
	File   string
	Number int
}

// Blame lists the lines on the way to an error of rendering, the outermost first.
func (m *Map) Blame(message string) []Line {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open()
	stack := lists.Filter(m.errorStack(message), func(p origin) bool { return p.line > 0 })
	return lists.Map(stack, func(p origin) Line { return Line{p.file.Name, p.line} })
}

// Failing is the chart with only the template that an error of rendering names, which comes first, and the files that it needs.
func (m *Map) Failing(message string) (_ Chart, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open()
	stack := m.mentioned(message)
	if len(stack) == 0 || stack[0].file.Static {
		return Chart{}, false
	}
	part, first := m.chart, stack[0].file
	part.Files = lists.Map(append([]*source{first}, m.neededBy(first)...), func(s *source) File { return s.File })
	return part, true
}

// Writing lists the templates whose text names a kind, by File.Name.
func (m *Map) Writing(kind string) (names []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open()
	pattern := regexp.MustCompile(`\bkind["']?: *["']?` + regexp.QuoteMeta(kind) + `\b`)
	for _, file := range m.chart.Files {
		if !file.Static && strings.Contains(file.Text, kind) && pattern.MatchString(file.Text) {
			names = append(names, file.Name)
		}
	}
	return names
}
