package flow

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// part is the top chart, or a subchart under one of its names.
type part struct {
	Subchart
	parent *part
	// enabled includes the switches of the charts above it.
	enabled *Condition
	context *term
	// defaults is its values.yaml.
	defaults map[string]any
}

// defaultText is the string that the chart or one above it has at a path, if any.
func (p *part) defaultText(path Path) string {
	if p == nil {
		return ""
	}
	rest, isWithin := path.Below(p.Path)
	var at any = p.defaults
	for _, step := range rest.Steps() {
		tree, _ := at.(map[string]any)
		at = tree[step.Key]
	}
	own, _ := at.(string)
	if !isWithin {
		own = ""
	}
	return cmp.Or(p.parent.defaultText(path), own)
}

// templated is a string among the values that holds an action which may read others.
type templated struct {
	path Path
	text string
}

// plainAction reads no value. It is the most common one in values.
var plainAction = regexp.MustCompile(`\{\{-?\s*\$?\.(Release|Chart)\.\w+\s*(\|\s*quote\s*)?-?\}\}`)

func templatesIn(at Path, value any) (found []templated) {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "{{") && strings.Contains(plainAction.ReplaceAllString(value, ""), "{{") {
			return []templated{{at, value}}
		}
	case []any:
		for _, item := range value {
			found = append(found, templatesIn(at.Each(), item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(append(found, templatesIn(at, key)...), templatesIn(at.Key(key), value[key])...)
		}
	}
	return found
}

// addChart takes in a chart and all below it.
func (a *analysis) addChart(loaded *helmchart.Chart, own *part) {
	own.defaults = loaded.Values
	a.templates = append(a.templates, templatesIn(own.Path, loaded.Values)...)
	for _, file := range loaded.Templates {
		if !own.Library || strings.HasPrefix(path.Base(file.Name), "_") {
			a.sources = append(a.sources, &source{name: path.Join(own.Folder, file.Name), text: string(file.Data), chart: own})
		}
	}
	subcharts := a.newDict()
	for _, sub := range loaded.Dependencies() {
		for _, listed := range entriesFor(loaded, sub) {
			if !a.spend(subchartCost) {
				return
			}
			name := cmp.Or(listed.Alias, sub.Name())
			child := a.addSubchart(own, name, listed, sub)
			a.addChart(sub, child)
			subcharts.table.entries[name] = entry{settled: pick(child.enabled, child.context, absent)}
		}
	}
	own.context = a.contextOf(loaded, own, subcharts)
}

// subchartCost keeps aliases of aliases from growing without bound.
const subchartCost = 2000

// entriesFor gives a subchart that Chart.yaml does not list one empty entry.
func entriesFor(parent, sub *helmchart.Chart) []*helmchart.Dependency {
	entries := lists.Filter(parent.Metadata.Dependencies, func(d *helmchart.Dependency) bool {
		return d != nil && d.Name == sub.Name() && chartutil.IsCompatibleRange(d.Version, sub.Metadata.Version)
	})
	if len(entries) > 0 {
		return entries
	}
	// Helm loads one of another version under its own name, and still applies the switches of that name.
	if entry, found := lists.First(parent.Metadata.Dependencies, func(d *helmchart.Dependency) bool {
		return d != nil && cmp.Or(d.Alias, d.Name) == sub.Name()
	}); found {
		return []*helmchart.Dependency{entry}
	}
	return []*helmchart.Dependency{{}}
}

func (a *analysis) addSubchart(parent *part, name string, entry *helmchart.Dependency, loaded *helmchart.Chart) *part {
	child := &part{parent: parent, enabled: parent.enabled, Subchart: Subchart{
		Path: parent.Path.Key(name), Folder: parent.Folder + "/charts/" + name, Library: strings.EqualFold(loaded.Metadata.Type, "library"),
	}}
	for condition := range strings.SplitSeq(strings.TrimSpace(entry.Condition), ",") {
		if condition != "" {
			child.Conditions = append(child.Conditions, a.below(parent.Path, condition))
		}
	}
	child.Tags = lists.Map(entry.Tags, func(tag string) Path { return PathOf("tags", tag) })
	for _, path := range slices.Concat(child.Conditions, child.Tags) {
		a.record(path, usage{Use: Use{Kind: Switch, When: parent.enabled}})
	}
	if len(child.Conditions) > 0 || len(child.Tags) > 0 && !child.Library {
		child.enabled = and(parent.enabled, atom(Enabled, child.Path, nil))
	}
	for _, imported := range entry.ImportValues {
		switch imported := imported.(type) {
		case string:
			a.aliases = append(a.aliases, alias{parent.Path, a.below(child.Path, "exports."+imported)})
		case map[string]any:
			a.aliases = append(a.aliases, alias{a.below(parent.Path, fmt.Sprint(imported["parent"])), a.below(child.Path, fmt.Sprint(imported["child"]))})
		}
	}
	a.templates = append(a.templates, templatesIn("global", loaded.Values["global"])...)
	a.subcharts[child.Path], a.flow.Subcharts = true, append(a.flow.Subcharts, child.Subchart)
	return child
}

// below follows a dotted path of Chart.yaml from a chart's values.
func (a *analysis) below(chart Path, dotted string) Path {
	at := valueAt(chart)
	for _, key := range strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' }) {
		at = a.field(at, key)
	}
	return at.path
}

// contextOf is the dot of a chart's files. They share it, so one may read what another has set.
func (a *analysis) contextOf(loaded *helmchart.Chart, own *part, subcharts *term) *term {
	files := map[string][]byte{}
	for _, file := range loaded.Files {
		files[file.Name] = file.Data
	}
	metadata := a.dictOf(map[string]*term{"Name": literal(path.Base(own.Folder)), "IsRoot": literal(own.parent == nil)})
	metadata.table.layers = []*term{builtIn(".Chart")}
	if version := loaded.Metadata.AppVersion; version != "" {
		metadata.table.entries["AppVersion"] = entry{settled: literal(version)}
	}
	return a.dictOf(map[string]*term{
		"Values":       valueAt(own.Path),
		"Chart":        metadata,
		"Release":      builtIn(".Release"),
		"Capabilities": builtIn(".Capabilities"),
		"Files":        sealed(term{shape: fileSet, name: own.Folder, files: files, cond: always}),
		"Template":     a.dictOf(map[string]*term{"Name": builtIn(".Template.Name"), "BasePath": literal(own.Folder + "/templates")}),
		"Subcharts":    subcharts,
	})
}

func (a *analysis) dictOf(entries map[string]*term) *term {
	made := a.newDict()
	for key, value := range entries {
		made.table.entries[key] = entry{settled: value}
	}
	return made
}

// isOnWith reports whether a chart is on whenever another is.
func (p *part) isOnWith(other *part) bool {
	for ; other != nil; other = other.parent {
		if p.enabled == other.enabled {
			return true
		}
	}
	return false
}
