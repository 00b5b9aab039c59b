package render

import (
	"regexp"
	"strings"
	"unicode"
)

// keepsBlankLines starts with a literal, which is quick to find.
var keepsBlankLines = regexp.MustCompile(`\+\d?[ \t\r]*(#.*)?\n`)

// asHelmSplits rewrites a template's output as Helm passes it on. Helm takes --- at the start of a line for a separator
// whatever follows it, and trims each document. Helm 4 leaves a document's end alone.
func asHelmSplits(text string, helm4 bool) string {
	var joined strings.Builder
	documents := strings.Split("\n"+strings.TrimLeftFunc(text, unicode.IsSpace), "\n---")
	for i, document := range documents {
		if i < len(documents)-1 {
			document += "\n"
		}
		document = strings.TrimLeftFunc(document, unicode.IsSpace)
		trimmed := strings.TrimRightFunc(document, unicode.IsSpace)
		if trimmed == "" {
			continue
		}
		// Where the end cannot matter, both get the same text, so that it is parsed once.
		if !helm4 || !endMatters(trimmed, document[len(trimmed):]) {
			document = trimmed
		}
		if joined.Len() > 0 {
			joined.WriteString("---\n")
		}
		joined.WriteString(document + "\n")
	}
	return joined.String()
}

// endMatters is false unless the blanks that end a document may belong to a block scalar.
func endMatters(document, blanks string) bool {
	if !strings.ContainsAny(document, "|>") {
		return false
	}
	return strings.Trim(blanks, "\n") != "" || keepsBlankLines.MatchString(document)
}
