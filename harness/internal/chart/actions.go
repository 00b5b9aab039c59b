package chart

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
)

// actions is what the text between {{ and }} may read. It only decides which renderings are made: no finding rests on it.
type actions struct {
	// readRevision is false if every revision renders alike.
	readRevision bool
	// apiVersions are those that the templates name.
	apiVersions []string
}

var (
	// Beside the fields themselves: all of .Release, and a checksum of the whole scope.
	revisionRead    = regexp.MustCompile(`[."](Revision|IsUpgrade|IsInstall)\b|\.Release[^.\w]|[\s(][.$]\s*\|[^}]*sum\b`)
	namedAPIVersion = regexp.MustCompile(`"([a-z0-9-]+(?:\.[a-z0-9-]+)+/v\d\w*)(/[A-Z]\w+)?"`)
)

func actionsOf(m merged[*helmchart.Chart]) (found actions) {
	texts := sourcesOf(m.chart)
	for _, value := range Scalars(m.values) {
		texts = append(texts, value.Text) // tpl may run it
	}
	seen := map[string]bool{}
	for _, text := range texts {
		for _, opened := range strings.Split(text, "{{")[1:] {
			action, _, _ := strings.Cut(opened, "}}")
			if seen[action] {
				continue
			}
			seen[action] = true
			found.readRevision = found.readRevision || revisionRead.MatchString(action+" ")
			if strings.Contains(action, "/v") {
				for _, match := range namedAPIVersion.FindAllStringSubmatch(action, -1) {
					found.apiVersions = append(found.apiVersions, match[1], match[1]+match[2])
				}
			}
		}
	}
	slices.Sort(found.apiVersions)
	found.apiVersions = slices.Compact(found.apiVersions)
	return found
}

// NamedAPIVersions lists those that the templates may ask the cluster for.
func (r Release) NamedAPIVersions(cluster Capabilities) []string {
	return cluster.Cache.actionsOf(r).apiVersions
}

var actionWord = regexp.MustCompile("(?s)\"(?:\\\\.|[^\"\\\\])*\"|`[^`]*`|/\\*.*?\\*/|[.$\\w]+")

// advanceClock makes now later by some seconds. Real steps are seconds apart, and two renderings here may fall in the same one.
func advanceClock(seconds int64) templateEdit {
	return func(_ string, text []byte) []byte {
		if !bytes.Contains(text, []byte("now")) {
			return text
		}
		return action.ReplaceAllFunc(text, func(found []byte) []byte {
			return actionWord.ReplaceAllFunc(found, func(word []byte) []byte {
				if string(word) == "now" {
					return fmt.Appendf(nil, `(dateModify "%ds" now)`, seconds)
				}
				return word
			})
		})
	}
}
