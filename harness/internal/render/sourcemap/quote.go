package sourcemap

import (
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/redact"
)

var (
	secretKind = regexp.MustCompile(`kind["']?\s*:?\s*["']?(Secret\b|\{\{)`)
	dataField  = regexp.MustCompile(`^(stringData|data)\b`)
	dataKey    = regexp.MustCompile(`\b(stringData|data)["']?\s*:`)
	kindLine   = regexp.MustCompile(`^\s*kind:`)
	namingLine = regexp.MustCompile(`^[\s-]*name:\s*["']?([\w.-]+)["']?\s*$`)
)

// quotable is the text of a place without the credentials that are written in it.
func (p origin) quotable(inSecret bool) string {
	line := redact.Line{Text: p.file.lineText(p.line), InSecret: inSecret}
	for _, beside := range []int{p.line + 1, p.line - 1} {
		text := p.file.lineText(beside)
		// The first line of an item starts with a dash, and so has no name above it, and a name that starts an item has no value above it.
		first := text
		if beside < p.line {
			first = line.Text
		}
		if match := namingLine.FindStringSubmatch(text); match != nil && !strings.HasPrefix(strings.TrimSpace(first), "-") {
			line.Variable = match[1]
		}
	}
	return redact.SourceLine(line)
}

// writesSecretData goes by the template's text, for a line of which nobody knows what it renders.
func (p origin) writesSecretData() bool {
	if !p.file.mayWriteSecret() {
		return false
	}
	own := p.file.lineText(p.line)
	inData := dataKey.MatchString(own)
	depth := indentOf(own)
	if strings.HasPrefix(strings.TrimSpace(own), "{{") {
		depth = len(own) // an action may indent its own output
	}
	for line := p.line - 1; line > 0; line-- {
		text := p.file.lineText(line)
		switch trimmed := strings.TrimSpace(text); {
		case strings.HasPrefix(text, "---"):
			return inData
		case kindLine.MatchString(text):
			return inData && secretKind.MatchString(text)
		case trimmed != "" && !strings.HasPrefix(trimmed, "{{") && !strings.HasPrefix(trimmed, "#") && indentOf(text) < depth:
			inData, depth = inData || dataKey.MatchString(text), 0
		}
	}
	return inData
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
