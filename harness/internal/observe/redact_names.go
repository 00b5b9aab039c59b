package observe

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/timeline"
)

// namesIn lists what an object is called, its keys, and the names of its containers and of the objects that it refers to.
func namesIn(body *unstructured.Unstructured) []string {
	kind := body.GetKind()
	names := []string{body.GetName(), body.GetNamespace(), string(timeline.NewRef(kind, body.GetName()))}
	switch kind {
	case "Secret", "ConfigMap":
		for _, section := range []string{"data", "stringData"} {
			entries, _ := body.Object[section].(map[string]any)
			names = slices.AppendSeq(names, maps.Keys(entries))
		}
	case "CustomResourceDefinition": // its schema is large, and names no object
	default:
		names = appendNames(names, body.Object["spec"])
	}
	return names
}

func appendNames(names []string, tree any) []string {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			names = appendNames(names, item)
		}
	case map[string]any:
		for field, child := range tree {
			name, isText := child.(string)
			switch {
			case !isText:
				names = appendNames(names, child)
			case slices.Contains([]string{"name", "secretName", "claimName", "serviceName", "serviceAccountName"}, field):
				names = append(names, name)
			case field == "key" && tree["name"] != nil: // as in a secretKeyRef
				names = append(names, name)
			}
		}
	}
	return names
}
