package render

import (
	"maps"
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v4/pkg/chart/common"
)

// merged is a chart with the dependencies that the values turn on, and those values laid over its own. Renderings share it, and work on copies.
type merged[C any] struct {
	chart  C
	values map[string]any
	// crds has the text of each file in a crds/ folder.
	crds map[string]string
}

// scope is .Release.
func (r Renderer) scope() map[string]any {
	return map[string]any{
		"Name": r.Name, "Namespace": r.Namespace, "Service": "Helm",
		"Revision": r.Revision, "IsInstall": r.Revision == 1, "IsUpgrade": r.Revision > 1,
	}
}

// wasChanged reports whether a scope's .Values or .Release are no longer those that it was given.
func (r Renderer) wasChanged(given, values map[string]any, release any) bool {
	return !isSame(given, values) || !reflect.DeepEqual(release, r.scope())
}

// isSame spares reflection for mappings and lists, where it is slow.
func isSame(given, now any) bool {
	switch given := given.(type) {
	case map[string]any:
		now, isMapping := now.(map[string]any)
		return isMapping && maps.EqualFunc(given, now, isSame)
	case []any:
		now, isList := now.([]any)
		return isList && slices.EqualFunc(given, now, isSame)
	}
	return reflect.DeepEqual(given, now)
}

// copyTree is needed because templates can change the values. It keeps each type, since they can see that too.
func copyTree(tree map[string]any) map[string]any {
	copied := maps.Clone(tree)
	for key, value := range tree {
		copied[key] = copyValue(value)
	}
	return copied
}

func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return copyTree(value)
	case chartutil.Values:
		return chartutil.Values(copyTree(value))
	case common.Values:
		return common.Values(copyTree(value))
	case []any:
		return lists.Map(value, copyValue)
	}
	return value
}
