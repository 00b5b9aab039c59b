package live

import (
	"context"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// learnValues is for a HelmRelease or an Application, whose values an error of the engine may quote.
func (r *reader) learnValues(object *unstructured.Unstructured) {
	spec, _ := object.Object["spec"].(map[string]any)
	r.snapshot.secrets.LearnValues(spec)
	r.noteValuesFrom(object.GetNamespace()+"/"+object.GetName(), spec)
	for _, scalar := range chart.Scalars(spec) {
		var values map[string]any
		if strings.Contains(scalar.Text, ":") && yaml.Unmarshal([]byte(scalar.Text), &values) == nil {
			r.snapshot.secrets.LearnValues(values)
		}
	}
}

func (r *reader) noteValuesFrom(title string, spec map[string]any) {
	var fields struct {
		ValuesFrom []meta.ValuesReference `json:"valuesFrom"`
	}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &fields) // the API server has checked it
	refs := slices.DeleteFunc(fields.ValuesFrom, func(ref meta.ValuesReference) bool { return ref.Kind != secretKind.Kind })
	r.valuesFrom[title] = append(r.valuesFrom[title], refs...)
}

// learnValuesFrom reads the Secrets that give releases their values. They are beside the HelmRelease, which is often in another namespace.
func (r *reader) learnValuesFrom(ctx context.Context, releases []*Release) {
	each(releases, func(found *Release) struct{} {
		for _, ref := range r.valuesFrom[found.Title()] {
			named := query{kind: secretKind, namespaces: []string{found.Record.Namespace}, options: metav1.ListOptions{FieldSelector: "metadata.name=" + ref.Name}}
			for _, secret := range named.list(ctx, r.client).objects {
				learnGiven(r.snapshot.secrets, ref, secretData(secret, ref.GetValuesKey()))
			}
		}
		return struct{}{}
	})
}

func learnGiven(secrets *redact.Redactor, ref meta.ValuesReference, text []byte) {
	var values map[string]any
	if ref.TargetPath != "" || yaml.Unmarshal(text, &values) != nil {
		secrets.LearnSecret(ref.TargetPath, strings.Trim(string(text), `"'`))
		return
	}
	secrets.LearnValues(values)
	for _, value := range chart.Scalars(values) {
		secrets.LearnSecret(value.Key(), value.Text)
	}
}
