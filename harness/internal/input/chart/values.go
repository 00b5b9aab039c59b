package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"
	loader4 "helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// Values are what a chart is given.
//
// Helm reads a number in a values file as a float, and a whole number after --set as an integer. Templates
// can tell: they print 1e+06 for the one and 1000000 for the other. JSON cannot, so the integers go beside it.
type Values struct {
	// JSON is an object, to be read as Helm reads a values file.
	JSON json.RawMessage
	// Integers are to be set over it, as --set does.
	Integers []Integer
}

// Integer is a whole number at a path such as ports[0].number.
type Integer struct {
	Path  string
	Value int64
}

// String is the argument of --set.
func (i Integer) String() string { return fmt.Sprintf("%s=%d", i.Path, i.Value) }

// NewValues takes each int64 of the tree for one that --set gave.
func NewValues(tree map[string]any) (Values, error) {
	encoded, err := json.Marshal(tree)
	return Values{JSON: encoded, Integers: integers("", tree)}, err
}

// ReadValuesFile reads a file as Helm's -f does. Of several documents, each goes over the one before, as in Helm 4.
func ReadValuesFile(name string, data []byte) (map[string]any, error) {
	text, err := yamlfile.UTF8(name, data)
	if err != nil {
		return nil, err
	}
	tree, err := loader4.LoadValues(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, valuesError(text, err))
	}
	return tree, nil
}

// Flux can set a path only through keys of this shape. Under any other, every engine gets a float alike.
var settableKey = regexp.MustCompile(`^[\w./-]+$`)

func integers(path string, value any) (found []Integer) {
	switch value := value.(type) {
	case int64:
		return []Integer{{strings.TrimPrefix(path, "."), value}}
	case []any:
		for i, item := range value {
			found = append(found, integers(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if settableKey.MatchString(key) {
				found = append(found, integers(path+"."+strings.ReplaceAll(key, ".", `\.`), value[key])...)
			}
		}
	}
	return found
}

// Tree reads the values anew, as Helm 3 does.
func (v Values) Tree() (map[string]any, error) {
	tree, err := chartutil.ReadValues(v.JSON)
	if err != nil {
		return nil, err
	}
	return tree, v.SetIntegers(tree)
}

// SetIntegers completes a tree that was read from JSON.
func (v Values) SetIntegers(tree map[string]any) error {
	for _, integer := range v.Integers {
		if err := strvals.ParseInto(integer.String(), tree); err != nil {
			return err
		}
	}
	return nil
}

// String is equal for equal values.
func (v Values) String() string {
	if len(v.Integers) == 0 {
		return string(v.JSON)
	}
	return fmt.Sprint(string(v.JSON), v.Integers)
}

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
