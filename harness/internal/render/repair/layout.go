package repair

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

const (
	// scalar is what comes before a key's or an item's value.
	scalar      = `^(\s*(?:- +)?(?:[^\s:]+|\{\{.*?\}\}): +|\s*- +)`
	hasSyntax   = "Its text has characters that mean something in YAML."
	joinsLines  = "That hyphen joins two lines of the output."
	quotedTwice = "The value has quotes already."
)

// layoutRewrites are for a template whose output is no YAML. Those that could make sense of nearly any line come last.
var layoutRewrites = []rewrite{
	strayQuote,
	replacing(scalar+`"(\{\{[^{}]*\bquote\b[^{}]*\}\})"$`, "$1$2", "remove the quotes around the action", quotedTwice),
	replacing(`^(\s*(?:- +)?[\w./-]+):(\{\{[^-]|["\w])`, "$1: $2", "put a space after the colon", "Without one, YAML sees no key."),
	replacing(`-\}\}$`, "}}", "write }} in place of -}}", joinsLines),
	indentedBlock,
	replacing(`^(\s*|.*: +)\{\{-`, "$1{{", "write {{ in place of {{-", "That hyphen takes away the space before the value."),
	quoted,
	replacing(`\t`, "  ", "write spaces in place of the tab", "YAML is indented with spaces."),
	shifted,
}

var action = regexp.MustCompile(`\{\{.*?\}\}`)

func strayQuote(l line) (edits []Edit) {
	blanked := action.ReplaceAllStringFunc(l.text(), func(text string) string { return strings.Repeat("_", len(text)) })
	for _, quote := range []string{`"`, `'`} {
		if at := strings.LastIndex(blanked, quote); strings.Count(blanked, quote)%2 == 1 && !strings.Contains(blanked[:at], "#") {
			const why = "The line's quotes are unbalanced."
			if at < len(blanked)-1 {
				edits = append(edits, Edit{text: l.text() + quote, What: "close the quote", Why: why})
			}
			edits = append(edits, Edit{text: l.text()[:at] + l.text()[at+1:], What: "remove the stray quote", Why: why})
		}
	}
	return edits
}

var (
	// block is an action at the end of a line that may print several lines: what is before it, its trim, its pipeline and its indent.
	block      = regexp.MustCompile(`^([^{]*)\{\{(-?)\s*(.*?\b(?:toYaml|include|tpl|Files\.\w+)\b.*?|\$?\.[\w.]*)\s*(?:\|\s*(n?indent) +(\d+)\s*)?(-?\}\})$`)
	opensBlock = regexp.MustCompile(`:\s*([|>][-+]?)?$`)
)

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

// keyColumn is where a line's key starts, past the dash of an item.
func keyColumn(text string) int { return len(text) - len(strings.TrimLeft(text, " -")) }

// above is the nearest earlier line that starts with text of its own.
func (l line) above() string {
	for _, text := range slices.Backward(l.all[:l.index]) {
		if trimmed := strings.TrimSpace(text); trimmed != "" && !strings.HasPrefix(trimmed, "{{") && !strings.HasPrefix(trimmed, "#") {
			return strings.TrimRight(text, " \r")
		}
	}
	return ""
}

func indentedBlock(l line) (edits []Edit) {
	match := block.FindStringSubmatch(l.text())
	if match == nil || strings.Contains(match[3], "{{") {
		return nil
	}
	before, pipeline, function := match[1], match[3], match[4]
	isAlone := strings.TrimSpace(before) == ""
	// A plain value is a block only where the template indents it, or gives it the lines below a key.
	if function == "" && !strings.Contains(pipeline, "toYaml") && !isAlone {
		return nil
	}
	columns := []int{keyColumn(before) + 2}
	if above := l.above(); isAlone && opensBlock.MatchString(above) {
		columns = []int{keyColumn(above) + 2}
	} else if isAlone {
		columns = []int{len(before), indentOf(above), keyColumn(above), indentOf(above) - 2}
	}
	// The author's own number goes first, if it puts the block below its key.
	if written, _ := strconv.Atoi(match[5]); function != "" && (len(columns) > 1 || written >= columns[0]) {
		columns = append([]int{written}, columns...)
	}
	for _, column := range lists.Filter(lists.Unique(columns), func(column int) bool { return column >= 0 }) {
		what := fmt.Sprintf("end the action with | nindent %d", column)
		if function != "" {
			what = fmt.Sprintf("write nindent %d in place of %s %s", column, function, match[5])
		}
		if match[2] == "" {
			what += ", and open it with {{-"
		}
		edits = append(edits, Edit{
			text: fmt.Sprintf("%s{{- %s | nindent %d %s", before, pipeline, column, match[6]),
			What: what, Why: "The block must start on a line of its own, with all its lines in the same column.",
		})
	}
	return edits
}

var (
	loneValue  = regexp.MustCompile(scalar + `(["']?)\{\{([^{}]*?)\s*\}\}["']?$`)
	mixedValue = regexp.MustCompile(scalar + `([^\s"'|>].*)$`)
)

// quoted tries toJson too, for a map or a list that is printed as Go prints it.
func quoted(l line) (edits []Edit) {
	if match := loneValue.FindStringSubmatch(l.text()); match != nil {
		for _, function := range []string{"quote", "toJson"} {
			what := "pipe the value through " + function
			if match[2] != "" {
				what += ", in place of the quotes around it"
			}
			edits = append(edits, Edit{text: fmt.Sprintf("%s{{%s | %s }}", match[1], match[3], function), What: what, Why: hasSyntax})
		}
	} else if match := mixedValue.FindStringSubmatch(l.text()); match != nil && !strings.HasSuffix(match[2], ":") {
		edits = append(edits, Edit{text: match[1] + `"` + match[2] + `"`, What: "put the value in double quotes", Why: hasSyntax})
	}
	return edits
}

func shifted(l line) (edits []Edit) {
	content := strings.TrimLeft(l.text(), " ")
	if content == "" || strings.HasPrefix(content, "#") {
		return nil
	}
	for _, by := range []int{-1, 1, -2, 2, -4, 4} {
		if column := indentOf(l.text()) + by; column >= 0 {
			edits = append(edits, Edit{
				text: strings.Repeat(" ", column) + content,
				What: fmt.Sprintf("indent by %d spaces, and not %d", column, indentOf(l.text())), Why: "It is not in line with its neighbours.",
			})
		}
	}
	return edits
}
