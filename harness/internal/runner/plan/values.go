package plan

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Values are the scenario's files, its values, those of a step, and its set, each over the one before.
func (f Files) Values(own scenario.Values) (chart.Values, error) {
	var layers []map[string]any
	for _, file := range f.ValuesFiles {
		data, err := f.read(file)
		if err != nil {
			return chart.Values{}, err
		}
		layer, err := chart.ReadValuesFile(file, data)
		if err != nil {
			return chart.Values{}, err
		}
		layers = append(layers, layer)
	}
	tree := Merge(append(layers, f.Scenario.Values, own)...)
	for _, argument := range f.Set {
		if err := strvals.ParseInto(argument, tree); err != nil {
			key, _, _ := strings.Cut(argument, "=") // the value may be a password
			return chart.Values{}, fmt.Errorf("set %s: %w", key, err)
		}
	}
	return chart.NewValues(tree)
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
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = clone(item)
		}
		return items
	}
	return value
}
