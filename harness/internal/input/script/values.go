package script

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Values are the scenario's files, its values, those of a step, and its set, each over the one before.
func (f Files) Values(own scenario.Values) (chart.Values, error) {
	layers, err := f.readValues(f.ValuesFiles)
	if err != nil {
		return chart.Values{}, err
	}
	tree := Merge(append(layers, f.Scenario.Values, own)...)
	for _, argument := range f.Set {
		// A key may start with @ too, as in @type=tail.
		if file, isFile := strings.CutPrefix(argument, "@"); isFile && !strings.Contains(file, "=") {
			data, err := f.read(file)
			if err != nil {
				return chart.Values{}, fmt.Errorf("set: %w", err)
			}
			argument = SettingIn(data)
		}
		if err := strvals.ParseInto(argument, tree); err != nil {
			return chart.Values{}, SettingError("set", argument, err)
		}
	}
	return chart.NewValues(tree)
}

func (f Files) readValues(files []string) (layers []map[string]any, err error) {
	for _, file := range files {
		data, err := f.read(file)
		if err != nil {
			return nil, err
		}
		layer, err := chart.ReadValuesFile(file, data)
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// SettingIn is the argument of --set that a file holds.
func SettingIn(file []byte) string {
	text := strings.TrimPrefix(string(file), "\ufeff")
	if line, isLine := strings.CutSuffix(text, "\r\n"); isLine && !strings.Contains(line, "\n") {
		return line
	}
	return strings.TrimSuffix(text, "\n")
}

var (
	leadingKey = regexp.MustCompile(`^[^={]*`)
	// The parsers quote the text that they stumble over, which may be the rest of a password after a comma.
	quotedInput = regexp.MustCompile(`"(\\.|[^"\\])*"|'.'`)
)

// SettingError is a parser's error for an argument of --set or the like. It names the first key, and quotes no value.
func SettingError(flag, argument string, err error) error {
	if strings.ContainsAny(argument, "={") {
		err = errors.New(quotedInput.ReplaceAllString(err.Error(), "(not shown)"))
	}
	return fmt.Errorf("%s: %w", strings.TrimSpace(flag+" "+leadingKey.FindString(argument)), err)
}

// Merge lays each tree over those before it, as Helm does with values files. The result shares no map or list with them.
func Merge(layers ...map[string]any) map[string]any {
	merged := map[string]any{}
	for _, layer := range layers {
		for key, value := range layer {
			below, belowIsMap := merged[key].(map[string]any)
			value = clone(value)
			if above, aboveIsMap := value.(map[string]any); aboveIsMap && belowIsMap {
				value = Merge(below, above)
			}
			merged[key] = value
		}
	}
	return merged
}

func clone(value any) any {
	switch value := value.(type) {
	case scenario.Values:
		return Merge(value)
	case map[string]any:
		return Merge(value)
	case []any:
		return lists.Map(value, clone)
	}
	return value
}
