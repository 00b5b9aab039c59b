package sourcemap

import (
	"regexp"
	"strings"
)

// hidden is the mark that reports have in the place of a Secret's value.
const hidden = "[secret]"

var (
	secretKind = regexp.MustCompile(`kind["']?\s*:?\s*["']?(Secret\b|\{\{)`)
	inlineData = regexp.MustCompile(`\b(stringData|data)["']?\s*:\s*\S`)
	// These fields say what an object is. The empty one stands for its first line.
	describingField = regexp.MustCompile(`^(metadata\b|type$|immutable$|apiVersion$|kind$|$)`)
	firstKey        = regexp.MustCompile(`^[\s-]*(apiVersion|kind|metadata|type):`)
	leadingKey      = regexp.MustCompile(`^[\s-]*["']?[\w./-]+["']?:(\s|$)`)
	actionText      = regexp.MustCompile(`\{\{(?:"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|.)*?(?:\}\}|$)`)
	// The first group is a name or a message, which is no value.
	literal = regexp.MustCompile(`(\b(?:include|template|define|required|fail)\s+"(?:[^"\\]|\\.)*")|"(?:[^"\\]|\\.)*(?:"|$)|` +
		"`[^`]*(?:`|$)" + `|'[^']*'|/\*.*?(?:\*/|$)|\b\d{3,}\b`)
	plainText = regexp.MustCompile(`[^\s"':|>-](?:.*[^\s"':|>-])?`)
)

// quotable is a line without the literals that may be a Secret's value. Redaction alone would miss a default that is overridden,
// a value that is short or is put together from parts, and all values of a chart that does not render.
func quotable(line string, file *source, ofSecret bool, field string) string {
	if !ofSecret && (!inlineData.MatchString(line) || !file.mayWriteSecret()) {
		return line
	}
	describes := ofSecret && describingField.MatchString(field) && (field != "" || firstKey.MatchString(line))
	describes = describes || strings.HasPrefix(line, "apiVersion:") || strings.HasPrefix(line, "kind:")
	return withoutLiterals(line, describes && !inlineData.MatchString(line))
}

// quotableError is quotable for a line of which nobody knows what it renders. If the stack starts in a partial, nobody knows its callers either.
func quotableError(line string, stack []place) string {
	for _, p := range stack {
		if p.file.mayWriteSecret() || stack[0].file.isPartial() {
			return withoutLiterals(line, false)
		}
	}
	return line
}

// withoutLiterals keeps a line's key, and the names and functions in its actions.
func withoutLiterals(line string, keepText bool) string {
	var safe strings.Builder
	text := func(part string) {
		if !keepText {
			part = plainText.ReplaceAllLiteralString(part, hidden)
		}
		safe.WriteString(part)
	}
	key := leadingKey.FindString(line)
	safe.WriteString(key)
	rest, copied := line[len(key):], 0
	for _, at := range actionText.FindAllStringIndex(rest, -1) {
		text(rest[copied:at[0]])
		safe.WriteString(literal.ReplaceAllStringFunc(rest[at[0]:at[1]], func(found string) string {
			if found == `""` || literal.FindStringSubmatch(found)[1] != "" {
				return found
			}
			return hidden
		}))
		copied = at[1]
	}
	text(rest[copied:])
	return safe.String()
}
