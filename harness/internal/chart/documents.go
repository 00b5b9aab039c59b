package chart

import (
	"strings"
	"unicode"
)

// asHelmSplits rewrites a template's output as Helm passes it on. Helm takes --- at the start of a line for a separator
// whatever follows it, and trims each document. Helm 4 leaves a document's end alone, which a block scalar can tell.
func asHelmSplits(text string, helm4 bool) string {
	var joined strings.Builder
	for document := range strings.SplitSeq("\n"+strings.TrimLeftFunc(text, unicode.IsSpace), "\n---") {
		if document = strings.TrimLeftFunc(document, unicode.IsSpace); !helm4 {
			document = strings.TrimRightFunc(document, unicode.IsSpace)
		}
		if document == "" {
			continue
		}
		if joined.Len() > 0 {
			joined.WriteString("---\n")
		}
		joined.WriteString(document)
		joined.WriteByte('\n')
	}
	return joined.String()
}
