package flux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"
	fluxchartutil "github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// values has Flux's library merge valuesFrom and values.
func (c *cluster) values(ctx context.Context, r *release.Release, spec helmRelease) (map[string]any, error) {
	held := heldData{data: map[reference]map[string]string{}}
	var refs []meta.ValuesReference
	for _, ref := range spec.ValuesFrom {
		wanted := reference{Kind: ref.Kind, Name: ref.Name}
		text, found, err := c.valuesText(r, ref)
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		if held.data[wanted] == nil {
			held.data[wanted] = map[string]string{}
		}
		held.data[wanted][ref.GetValuesKey()], refs = text, append(refs, ref)
		if ref.Kind == "Secret" {
			r.Secrets = append(r.Secrets, secretsIn(text, ref)...)
		}
	}
	values, err := fluxchartutil.ChartValuesFromReferences(ctx, logr.Discard(), held, "", runtime.DeepCopyJSON(spec.Values), refs...)
	// The library's own text may quote the value.
	if broken, isRef := errors.AsType[*fluxchartutil.ErrValuesReference](err); isRef {
		return nil, fmt.Errorf("%s/%s, key %s: %w", broken.Kind, broken.Name.Name, broken.Key, broken.Reason)
	}
	return values, err
}

// valuesText gives what a reference stands for. It is not found if Flux would go on without it, or if only the cluster has it.
func (c *cluster) valuesText(r *release.Release, ref meta.ValuesReference) (text string, found bool, err error) {
	wanted, key := reference{Kind: ref.Kind, Name: ref.Name}.from(r.Definition), ref.GetValuesKey()
	if !wanted.isData() {
		return "", false, fmt.Errorf("the kind of %s must be ConfigMap or Secret", wanted)
	}
	// Secrets are often made by hand, or by an operator that seatrial does not know.
	data := checkout.Data{Open: ref.Kind == "Secret" && !ref.Optional}
	object, exists := c.find(wanted, r.Definition)
	if exists {
		if data, err = c.data(object); err != nil {
			return "", false, err
		}
	}
	switch text, found = data.Values[key]; {
	case !found && data.Open:
		text = checkout.Placeholder
	case !found && ref.Optional:
		return "", false, nil
	case !exists:
		return "", false, undefined(wanted)
	case !found:
		return "", false, fmt.Errorf("%s has no key %s", wanted, key)
	}
	if text == checkout.Placeholder && ref.TargetPath == "" {
		r.Notes = append(r.Notes, fmt.Sprintf("it is checked without the values in %s, which are encrypted or not in the repository", wanted))
		return "", false, nil
	}
	if err := yamlfile.CheckAliases(fmt.Sprintf("%s, %s, key %s", c.workspace.Show(object.File), wanted, key), []byte(text)); err != nil {
		return "", false, err
	}
	return text, true, nil
}

// secretsIn lists the texts that a Secret's key gives to the values.
func secretsIn(text string, ref meta.ValuesReference) (secrets []string) {
	var tree any = strings.Trim(text, `"'`)
	if ref.TargetPath == "" {
		_ = yaml.Unmarshal([]byte(text), &tree) // the library will refuse it
	}
	return slices.DeleteFunc(textsOf(tree), func(text string) bool { return text == checkout.Placeholder })
}

// textsOf lists the texts and the numbers of a tree. A long number is there both as it is written and as a template prints it.
func textsOf(tree any) (texts []string) {
	for _, scalar := range chart.Scalars(map[string]any{"": tree}) {
		texts = append(texts, scalar.Text)
		if number, err := strconv.ParseFloat(scalar.Text, 64); err == nil && strings.Contains(scalar.Text, "e+") {
			texts = append(texts, strconv.FormatFloat(number, 'f', -1, 64))
		}
	}
	return texts
}

// heldData answers the library's requests for ConfigMaps and Secrets, which are all that it makes.
type heldData struct {
	client.Client
	data map[reference]map[string]string
}

func (h heldData) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	switch into := into.(type) {
	case *corev1.ConfigMap:
		into.Data = h.data[reference{Kind: "ConfigMap", Name: key.Name}]
	case *corev1.Secret:
		into.Data = map[string][]byte{}
		for name, value := range h.data[reference{Kind: "Secret", Name: key.Name}] {
			into.Data[name] = []byte(value)
		}
	}
	return nil
}
