package interpret

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/harness/internal/memo"
)

// keptYAML is in bytes of input.
const keptYAML = 1 << 20

// rememberingYAML wraps Helm's toYaml and fromYaml. Library charts pass the same few labels through both, many times for each object.
func rememberingYAML(helms map[string]any) map[string]any {
	toYAML, fromYAML := helms["toYaml"].(func(any) string), helms["fromYaml"].(func(string) map[string]any)
	size := func(text string) int { return len(text) + 100 }
	texts, trees := memo.NewWeighed[string, string](keptYAML, size), memo.NewWeighed[string, map[string]any](keptYAML, size)
	return map[string]any{
		"toYaml": func(value any) string {
			// Helm makes its YAML of this JSON.
			encoded, err := json.Marshal(value)
			if err != nil {
				return toYAML(value)
			}
			text, _ := texts.Get(string(encoded), func() (string, error) { return toYAML(value), nil })
			return text
		},
		"fromYaml": func(text string) map[string]any {
			tree, _ := trees.Get(text, func() (map[string]any, error) { return fromYAML(text), nil })
			return runtime.DeepCopyJSON(tree)
		},
	}
}
