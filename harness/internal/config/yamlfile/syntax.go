package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// falseIndent matches a line that only looks indented with spaces, as after pasting from a web page.
var falseIndent = regexp.MustCompile(`^[ -]*(\t|\x{a0})\s*\S`)

// syntaxProblem puts the parser's error at its line, or names a cause near that line which cannot be seen.
func syntaxProblem(file string, text []byte, err error) error {
	var line int
	if _, scanErr := fmt.Sscanf(err.Error(), "yaml: line %d:", &line); scanErr != nil {
		return Problem{File: file, Err: err}
	}
	complaint := strings.TrimPrefix(err.Error(), fmt.Sprintf("yaml: line %d: ", line))
	lines := strings.Split(string(text), "\n")
	// The parser may stumble a line before the cause, or a line after it.
	for near := max(line-1, 1); near <= min(line+1, len(lines)); near++ {
		if match := falseIndent.FindStringSubmatch(lines[near-1]); match != nil {
			blank := map[string]string{"\t": "tab", "\u00a0": "no-break space"}[match[1]]
			return Problem{file, line, fmt.Errorf("%s: line %d is indented with a %s, and YAML needs plain spaces", complaint, near, blank)}
		}
	}
	return Problem{file, line, errors.New(complaint)}
}
