package render

import (
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// actions is what the text between {{ and }} may read. It only decides which renderings are made: no finding rests on it.
type actions struct {
	// readRevision is false if every revision renders alike.
	readRevision    bool
	readHelmVersion bool
	// keepPlus is false if every action that reads the chart's version replaces its +.
	keepPlus bool
	// apiVersions are those that the templates name.
	apiVersions []string
	// defines lists the files that hold a named template, and so must be in every rendering.
	defines map[string]bool
}

var (
	// Beside the fields themselves: all of .Release, and the text or a checksum of the whole scope.
	revisionRead = regexp.MustCompile(`[."](Revision|IsUpgrade|IsInstall)\b|[."]Release[^.\w]|` +
		`[\s(][.$]\s*[|)][^}]*sum\b|sum\b[^}]*\s[.$]\s*\)|[tT]o(Yaml|Json|PrettyJson|RawJson|String) \$[^.\w]`)
	namesTemplate   = regexp.MustCompile(`\{\{-?\s*(define|block)\s`)
	versionRead     = regexp.MustCompile(`\.Chart(\.Version|[^.\w])`)
	namedAPIVersion = regexp.MustCompile(`"([a-z0-9-]+(?:\.[a-z0-9-]+)+/v\d\w*)(/[A-Z]\w+)?"`)
)

func actionsOf(m merged[*helmchart.Chart]) actions {
	found := actions{defines: map[string]bool{}}
	editedHelm3(m.chart, m.chart.Name(), func(name string, text []byte) ([]byte, bool) {
		found.defines[name] = namesTemplate.Match(text)
		return nil, false
	})
	texts := append(chart.Sources(m.chart), chart.ScalarTexts(m.values)...) // tpl may run a value
	seen := map[string]bool{}
	for _, text := range texts {
		for action := range chart.Actions(text) {
			if !seen[action] {
				seen[action] = true
				found.note(action)
			}
		}
	}
	slices.Sort(found.apiVersions)
	found.apiVersions = slices.Compact(found.apiVersions)
	return found
}

func (a *actions) note(action string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(action, word) })
	}
	a.readRevision = a.readRevision || has("Revision", "Release", "Is", "sum", " $") && revisionRead.MatchString(action)
	a.readHelmVersion = a.readHelmVersion || has("HelmVersion")
	a.keepPlus = a.keepPlus || versionRead.MatchString(action) && !has(`replace "+"`)
	if has("/v") {
		for _, match := range namedAPIVersion.FindAllStringSubmatch(action, -1) {
			a.apiVersions = append(a.apiVersions, match[1], match[1]+match[2])
		}
	}
}

// NamedAPIVersions lists those that the templates may ask the cluster for.
func (r Renderer) NamedAPIVersions() []string {
	return r.actions().apiVersions
}

// MayKeepPlus is false if no template could write a + that stands in the chart's version.
func (r Renderer) MayKeepPlus() bool { return r.actions().keepPlus }

// GroupVersion leaves the kind out of an entry of .Capabilities.APIVersions.
func GroupVersion(api string) string {
	parts := strings.SplitN(api, "/", 3)
	return strings.Join(parts[:min(len(parts), 2)], "/")
}
