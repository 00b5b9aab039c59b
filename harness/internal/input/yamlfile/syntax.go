package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// CheckSyntax names the first line with which a text no longer parses. The parser itself may name the start of the mapping around it.
func CheckSyntax(file string, text []byte) error {
	err := syntaxError(text)
	if err == nil {
		return nil
	}
	lines := slices.Collect(bytes.Lines(text))
	line := 1 + sort.Search(len(lines)-1, func(last int) bool {
		early := syntaxError(bytes.Join(lines[:last+1], nil))
		return early != nil && early.Error() == err.Error()
	})
	complaint := parserPrefix.ReplaceAllString(err.Error(), "")
	if strings.HasPrefix(complaint, "unknown anchor") {
		complaint = "an alias has no anchor: quote a text that starts with *" // its name may be a password
	} else if bytes.Contains(lines[line-1], []byte("{{")) {
		complaint += ": quote a text that starts with {{"
	}
	return syntaxProblem(file, text, fmt.Errorf("yaml: line %d: %s", line, complaint))
}

var parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

func syntaxError(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// falseIndent matches a line that only looks indented with spaces, as after pasting from a web page.
var falseIndent = regexp.MustCompile(`^[ -]*(\t|\x{a0})\s*\S`)

// syntaxProblem puts the parser's error at its line, or names a cause near that line which cannot be seen.
func syntaxProblem(file string, text []byte, err error) error {
	var line int
	if _, scanErr := fmt.Sscanf(err.Error(), "yaml: line %d:", &line); scanErr != nil {
		return Problem{File: file, Err: err}
	}
	complaint := strings.TrimPrefix(err.Error(), fmt.Sprintf("yaml: line %d: ", line))
	// The parser may stumble a line before the cause, or a line after it.
	if cause := FalseIndent(text, line-1, line+1); cause != "" {
		complaint += ": " + cause
	}
	return Problem{file, line, errors.New(complaint)}
}

// FalseIndent tells of the first line in a range that only looks indented with spaces. It is empty if there is none.
func FalseIndent(text []byte, first, last int) string {
	for i, line := range strings.Split(string(text), "\n") {
		if match := falseIndent.FindStringSubmatch(line); match != nil && first <= i+1 && i+1 <= last {
			blank := map[string]string{"\t": "tab", "\u00a0": "no-break space"}[match[1]]
			return fmt.Sprintf("line %d is indented with a %s, and YAML needs plain spaces", i+1, blank)
		}
	}
	return ""
}
