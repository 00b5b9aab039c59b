package plan

import (
	"maps"

	"github.com/seatrial/seatrial/harness/scenario"
)

// merge lays over on base as Helm does with two values files. Neither is changed.
func merge(base, over map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	for key, value := range over {
		below, belowIsMap := asMap(merged[key])
		if above, aboveIsMap := asMap(value); aboveIsMap && belowIsMap {
			value = merge(below, above)
		}
		merged[key] = value
	}
	return merged
}

func asMap(value any) (map[string]any, bool) {
	if values, ok := value.(scenario.Values); ok {
		return values, true
	}
	values, ok := value.(map[string]any)
	return values, ok
}
