package diagnose

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

func learn(secrets *redact.Redactor, object *unstructured.Unstructured) { secrets.LearnObject(object) }

// learnValues is for a HelmRelease or an Application, whose values an error of the engine may quote.
func (r *reader) learnValues(object *unstructured.Unstructured) {
	spec, _ := object.Object["spec"].(map[string]any)
	r.snapshot.secrets.LearnValues(spec)
	for _, scalar := range chart.Scalars(spec) {
		var values map[string]any
		if strings.Contains(scalar.Text, ":") && yaml.Unmarshal([]byte(scalar.Text), &values) == nil {
			r.snapshot.secrets.LearnValues(values)
		}
	}
}
