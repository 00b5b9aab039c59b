package report

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// mostLocations is how many of a finding's locations are shown, but in JSON, HTML and SARIF.
const mostLocations = 3

func inFolder(l result.Location) bool { return !l.Packed && !l.Earlier }

// placeToChange is empty for a finding that points to none.
func placeToChange(f result.Finding) result.Location {
	if len(f.Locations) == 0 {
		return result.Location{}
	}
	return f.Locations[0]
}

// position is file:line from the chart's root.
func position(l result.Location) string {
	text := l.File
	if l.Line > 0 {
		text += ":" + strconv.Itoa(l.Line)
	}
	switch {
	case l.Earlier:
		text += " (in the earlier chart)"
	case l.Packed:
		text += " (in a dependency)"
	}
	return text
}

// sourceLine is empty if the location quotes none.
func sourceLine(l result.Location) string {
	if strings.TrimSpace(l.Text) == "" {
		return ""
	}
	return fmt.Sprintf("%d | %s", l.Line, strings.TrimSpace(l.Text))
}

// asNamed has the files start with the chart's folder as the user wrote it, so that a terminal can open them.
func asNamed(run result.Run, locations []result.Location) []result.Location {
	locations = slices.Clone(locations)
	for i, l := range locations {
		if run.ChartFolder != "" && inFolder(l) {
			locations[i].File = path.Join(filepath.ToSlash(run.Chart), l.File)
		}
	}
	return locations
}

// distinct keeps one location a line: a range writes many objects with one.
func distinct(locations []result.Location) []result.Location {
	return lists.UniqueBy(locations, position)
}

func firstLocations(locations []result.Location) []result.Location {
	locations = distinct(locations)
	return locations[:min(len(locations), mostLocations)]
}

func (p *page) locations(indent int, locations []result.Location) {
	for _, l := range firstLocations(locations) {
		if p.line(indent, "At %s", position(l)); sourceLine(l) != "" {
			p.line(indent+2, "%s", sourceLine(l))
		}
	}
}

// places puts what the reader has changed before the chart's lines, and the other values after them.
func (p *page) places(indent int, run result.Run, f result.Finding) {
	p.values(indent, lists.Filter(f.Values, func(v result.ValueLocation) bool { return v.Changed }))
	p.locations(indent, asNamed(run, f.Locations))
	p.values(indent, lists.Filter(f.Values, func(v result.ValueLocation) bool { return !v.Changed }))
}

// valuePosition is file:line, or the flag.
func valuePosition(v result.ValueLocation) string {
	text := cmp.Or(v.Flag, position(result.Location{File: v.File, Line: v.Line}))
	if v.Packed {
		text += " (in the chart's archive)"
	}
	return text
}

// valueLine says where a value is set, and never what it is.
func valueLine(v result.ValueLocation) string {
	switch {
	case v.Object != "" && v.Changed:
		return fmt.Sprintf("%s changes at %s", v.Object, valuePosition(v))
	case v.Object != "":
		return fmt.Sprintf("%s is defined at %s", v.Object, valuePosition(v))
	case v.Flag != "":
		return fmt.Sprintf("Value %s is set by %s", v.Key, v.Flag)
	case v.Default:
		return fmt.Sprintf("Value %s has its default at %s", v.Key, valuePosition(v))
	}
	return fmt.Sprintf("Value %s is set at %s", v.Key, valuePosition(v))
}

func valueLines(values []result.ValueLocation) []string {
	lines := lists.Map(values, valueLine)
	if len(lines) > mostLocations+1 {
		return append(lines[:mostLocations], fmt.Sprintf("and %d more", len(lines)-mostLocations))
	}
	return lines
}

func (p *page) values(indent int, values []result.ValueLocation) {
	for _, line := range valueLines(values) {
		p.line(indent, "%s", line)
	}
}

// inRepository is the file and line to put a finding on, from the repository's root. What is in none of the chart's files goes on Chart.yaml.
// For a chart that is no folder of the repository, it is the file that defines the run, which may be empty.
// A value's line comes before both, and one that has changed before all.
func inRepository(run result.Run, finding result.Finding) (file string, line int) {
	value, isSetThere := lists.First(finding.Values, func(v result.ValueLocation) bool { return v.RepositoryFile != "" })
	switch at := slices.IndexFunc(finding.Locations, inFolder); {
	case isSetThere && (value.Changed || at < 0 || !filepath.IsLocal(run.ChartFolder)):
		return value.RepositoryFile, value.Line
	case !filepath.IsLocal(run.ChartFolder):
		return run.DefinedIn, 0
	case at >= 0 && (finding.Locations[at].Line > 0 || !strings.HasPrefix(finding.Locations[at].File, "charts/")):
		return path.Join(run.ChartFolder, finding.Locations[at].File), finding.Locations[at].Line
	case len(finding.Locations) > 0 || finding.Template == "" || strings.HasPrefix(finding.Template, "charts/"):
		return path.Join(run.ChartFolder, "Chart.yaml"), 0
	}
	return path.Join(run.ChartFolder, finding.Template), 0
}
