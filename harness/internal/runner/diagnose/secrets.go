package diagnose

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/observe"
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// learn notes an object's names, a Secret's values, and the credentials that a chart has put in plain sight.
func learn(secrets *observe.Redactor, object *unstructured.Unstructured) {
	switch object.GetKind() {
	case eventKind.Kind, crdKind.Kind, replicaSetKind.Kind:
		return
	case configMapKind.Kind:
		data, _ := object.Object["data"].(map[string]any)
		learnCredentials(secrets, data)
	default:
		learnCredentials(secrets, namedValues(object.Object["spec"], map[string]any{}))
	}
	secrets.Learn(object)
}

// learnCredentials notes the values whose keys call them a password or the like.
func learnCredentials(secrets *observe.Redactor, values map[string]any) {
	for _, value := range chart.Scalars(values) {
		if value.IsCredential() {
			secrets.LearnInput(value.Text)
		}
	}
}

// namedValues collects the entries that have a name and a value, as a container's variables and Argo CD's parameters do.
func namedValues(tree any, found map[string]any) map[string]any {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			namedValues(item, found)
		}
	case map[string]any:
		if name, named := tree["name"].(string); named && tree["value"] != nil {
			earlier, _ := found[name].([]any)
			found[name] = append(earlier, tree["value"])
		}
		for _, child := range tree {
			namedValues(child, found)
		}
	}
	return found
}

// learnValues is for a HelmRelease or an Application, whose values an error of the engine may quote.
func (r *reader) learnValues(object *unstructured.Unstructured) {
	spec, _ := object.DeepCopy().Object["spec"].(map[string]any)
	learnCredentials(r.snapshot.secrets, spec)
	learnCredentials(r.snapshot.secrets, namedValues(spec, map[string]any{}))
	observe.MapTexts(spec, func(text string) string {
		var values map[string]any
		if strings.Contains(text, ":") && yaml.Unmarshal([]byte(text), &values) == nil {
			learnCredentials(r.snapshot.secrets, values)
		}
		return text
	})
}
