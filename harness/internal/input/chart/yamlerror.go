package chart

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// quotedInput matches each place in which a YAML parser's error quotes its input, after the words that lead to it.
var quotedInput = regexp.MustCompile("(unknown anchor |anchor )'[^']*'|(!!\\w+ )`[^`]*`|(invalid map key: |invalid Yaml document separator: |unsupported map key ).*")

// WithoutInput is a YAML error that quotes none of the text. In a text that does not parse, nobody can tell which values are secret.
func WithoutInput(err error) error {
	if !quotedInput.MatchString(err.Error()) {
		return err
	}
	return errors.New(quotedInput.ReplaceAllString(err.Error(), "$1$2$3(not shown)"))
}

// valuesError names a cause that cannot be seen, and that the parser's own words leave out.
func valuesError(text []byte, err error) error {
	err = WithoutInput(err)
	var stumbled int
	if _, rest, found := strings.Cut(err.Error(), "yaml: line "); found {
		_, _ = fmt.Sscanf(rest, "%d", &stumbled) // without a line, the whole text is searched
	}
	// The parser may stumble a line before the cause, and counts from the start of each document.
	if cause := yamlfile.FalseIndent(text, stumbled-1, math.MaxInt); cause != "" {
		return fmt.Errorf("%s: %w", cause, err)
	}
	return err
}
