package schema

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// How many edits away from a name, or from a group, a word is still taken for it.
const typos, groupTypos = 2, 3

// Identify gives the kind that a document is, or is evidently meant to be. It is nil for any other document.
func Identify(tree map[string]any) *Kind {
	apiVersion, _ := near(tree, "apiVersion").(string)
	name, _ := near(tree, "kind").(string)
	spec, _ := near(tree, "spec").(map[string]any)
	return identify(apiVersion, name, func(field string) bool { return spec[field] != nil })
}

// near gives the value under a key, however that is misspelt.
func near(tree map[string]any, key string) any {
	if value, found := tree[key]; found {
		return value
	}
	if nearest, edits := suggest.Nearest(key, slices.Sorted(maps.Keys(tree))); edits <= typos {
		return tree[nearest]
	}
	return nil
}

func edits(word, from string) int {
	_, count := suggest.Nearest(word, []string{from})
	return count
}

// identify needs two signs, since other products have an Application, a HelmChart or a Bucket, and share a group with Argo CD.
func identify(apiVersion, name string, has func(field string) bool) (meant *Kind) {
	group, _, _ := strings.Cut(apiVersion, "/")
	if at := slices.IndexFunc(kinds, func(k *Kind) bool { return k.Name == name && k.groupIs(group) }); at >= 0 {
		return kinds[at]
	}
	fewest := typos + 1
	for _, kind := range kinds {
		if count := edits(name, kind.Name); count < fewest && (kind.groupResembles(group) || kind.isBetrayedBy(has)) {
			meant, fewest = kind, count
		}
	}
	if meant != nil {
		return meant
	}
	// An ApplicationSet has the fields of an Application too.
	for _, kind := range slices.Backward(kinds) {
		if edits(group, kind.Group) <= groupTypos && kind.isBetrayedBy(has) {
			return kind
		}
	}
	return nil
}

func (k *Kind) groupIs(group string) bool {
	return group == k.Group && group != "" || k.Group == "" && group == "v1"
}

func (k *Kind) groupResembles(group string) bool {
	switch {
	case k.Group == "":
		return k.groupIs(group)
	case k.IsFlux() && strings.Contains(group, "fluxcd."):
		return true
	}
	return edits(group, k.Group) <= groupTypos
}

func (k *Kind) isBetrayedBy(has func(field string) bool) bool {
	return slices.ContainsFunc(k.telltales, func(fields []string) bool {
		return !slices.ContainsFunc(fields, func(field string) bool { return !has(field) })
	})
}

// misspeltKind gives the kind of definition that a word nearly is, and is empty for a pattern or any other word.
func misspeltKind(word string) string {
	for _, kind := range kinds {
		if kind.LeadsToReleases() && word != kind.Name && edits(word, kind.Name) <= typos && word == regexp.QuoteMeta(word) {
			return kind.Name
		}
	}
	return ""
}

// header matches the apiVersion or the kind of an object that is not deep within another, even without its colon.
var header = regexp.MustCompile(`(?im)(?:^[ \t-]{0,6}|[{,] *)["']?(apiVersion|kind)["']?[: \t=]+["']?([\w./-]+)`)

// Mentioned lists the kinds that a text seems to hold objects of. It is for a text that may not parse, such as a template.
func Mentioned(text string) (found []*Kind) {
	apiVersions, names := map[string]bool{"": true}, map[string]bool{}
	for _, match := range header.FindAllStringSubmatch(text, -1) {
		if strings.EqualFold(match[1], "kind") {
			names[match[2]] = true
		} else {
			apiVersions[match[2]] = true
		}
	}
	if len(names) == 0 {
		names[""] = true
	}
	has := func(field string) bool { return strings.Contains(text, " "+field+":") }
	for _, name := range slices.Sorted(maps.Keys(names)) {
		for _, apiVersion := range slices.Sorted(maps.Keys(apiVersions)) {
			if kind := identify(apiVersion, name, has); kind != nil && !slices.Contains(found, kind) {
				found = append(found, kind)
			}
		}
	}
	return found
}
