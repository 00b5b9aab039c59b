package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// actions is what the text between {{ and }} may read. It only decides which renderings are made, and who reports their errors.
type actions struct {
	// readRevision is false if every revision renders alike.
	readRevision    bool
	readHelmVersion bool
	// askCluster is set if one calls lookup, or asks which APIs are served.
	askCluster bool
	// keepPlus is false if every action that reads the chart's version replaces its +.
	keepPlus bool
	// apiVersions are those that the templates name.
	apiVersions []string
}

var (
	// Beside the fields themselves: all of .Release, and the text or a checksum of the whole scope.
	revisionRead = regexp.MustCompile(`[."](Revision|IsUpgrade|IsInstall)\b|[."]Release[^.\w]|` +
		`[\s(][.$]\s*[|)][^}]*sum\b|sum\b[^}]*\s[.$]\s*\)|[tT]o(Yaml|Json|PrettyJson|RawJson|String) \$[^.\w]`)
	clusterRead     = regexp.MustCompile(`\blookup\b|\.APIVersions\b`)
	versionRead     = regexp.MustCompile(`\.Chart(\.Version|[^.\w])`)
	namedAPIVersion = regexp.MustCompile(`"([a-z0-9-]+(?:\.[a-z0-9-]+)+/v\d\w*)(/[A-Z]\w+)?"`)
)

// with adds the actions of more texts.
func (a actions) with(texts []string) actions {
	a.apiVersions = slices.Clone(a.apiVersions)
	seen := map[string]bool{}
	for _, text := range texts {
		for action := range chart.Actions(text) {
			if !seen[action] {
				seen[action] = true
				a.note(action)
			}
		}
	}
	slices.Sort(a.apiVersions)
	a.apiVersions = slices.Compact(a.apiVersions)
	return a
}

func (a *actions) note(action string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(action, word) })
	}
	a.readRevision = a.readRevision || has("Revision", "Release", "Is", "sum", " $") && revisionRead.MatchString(action)
	a.readHelmVersion = a.readHelmVersion || has("HelmVersion")
	a.askCluster = a.askCluster || has("lookup", ".APIVersions") && clusterRead.MatchString(action)
	a.keepPlus = a.keepPlus || versionRead.MatchString(action) && !has(`replace "+"`)
	if has("/v") {
		for _, match := range namedAPIVersion.FindAllStringSubmatch(action, -1) {
			a.apiVersions = append(a.apiVersions, match[1], match[1]+match[2])
		}
	}
}

func (r Renderer) actions() actions {
	m, err := r.mergedHelm3()
	if err != nil {
		return actions{readRevision: true, keepPlus: true}
	}
	found, _ := r.Cluster.Cache.orNew().actions.Get(r.inputs(), func() (actions, error) {
		own, _ := m.actions.Get(struct{}{}, func() (actions, error) { return actions{}.with(chart.Sources(m.chart)), nil })
		return own.with(appendTemplates(nil, m.values)), nil
	})
	return found
}

// appendTemplates adds the values that tpl could run.
func appendTemplates(texts []string, value any) []string {
	if text, isText := value.(string); isText && strings.Contains(text, "{{") {
		return append(texts, text)
	}
	items, _ := value.([]any)
	for _, item := range items {
		texts = appendTemplates(texts, item)
	}
	entries, _ := value.(map[string]any)
	for _, entry := range entries {
		texts = appendTemplates(texts, entry)
	}
	return texts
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
