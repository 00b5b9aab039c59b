package flux

import (
	"cmp"
	"fmt"
	"hash/adler32"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
)

const (
	operatorGroup = "fluxcd.controlplane.io"
	// maxPermutations is Flux Operator's own limit.
	maxPermutations = 10_000
)

// resourceSet is the spec of Flux Operator's ResourceSet.
type resourceSet struct {
	Templates
	Steps      []Templates
	Inputs     []inputSet
	InputsFrom []struct {
		Name     string
		Selector *metav1.LabelSelector
	}
	InputStrategy  struct{ Name string }
	CommonMetadata struct{ Labels, Annotations map[string]string }
}

// Templates are those of a ResourceSet, or of one of its steps.
type Templates struct {
	Resources         []map[string]any
	ResourcesTemplate string
}

type inputSet = map[string]any

// provider gives input sets: a ResourceSet itself, or a ResourceSetInputProvider.
type provider struct {
	name string
	sets []inputSet
}

func isResourceSet(o checkout.Object) bool { return o.Is(operatorGroup, "ResourceSet") }

func hasProviders(o checkout.Object) bool {
	spec, _ := o.Object["spec"].(map[string]any)
	return spec["inputsFrom"] != nil
}

// makesReleases holds for a ResourceSet with a template of a HelmRelease or a Kustomization.
func makesReleases(o checkout.Object) (makes bool) {
	if isResourceSet(o) {
		checkout.Strings(o.Object, func(_, text string) {
			makes = makes || strings.Contains(text, schema.HelmGroup) || strings.Contains(text, schema.KustomizeGroup+"/v")
		})
	}
	return makes
}

// expand gives the objects of a ResourceSet. Of two with the same name, the first stands.
func (c *cluster) expand(definition checkout.Object) (objects []checkout.Object, err error) {
	var spec resourceSet
	if err := checkout.Decode(definition.Object["spec"], &spec); err != nil {
		return nil, err
	}
	sets, err := c.inputSets(definition, spec)
	if err != nil {
		return nil, err
	}
	for _, text := range spec.texts() {
		for _, set := range sets {
			made, err := fill(text, set)
			if err != nil {
				return nil, err
			}
			for _, o := range made {
				object := checkout.Object{File: definition.File, Trail: definition.Trail, Inputs: definition.Inputs}
				if err := checkout.Decode(o.Body.Object, &object.Object); err != nil {
					return nil, err
				}
				if object.GetAnnotations()[operatorGroup+"/reconcile"] != "disabled" {
					object.SetLabels(orNil(labels.Merge(object.GetLabels(), spec.CommonMetadata.Labels)))
					object.SetAnnotations(orNil(labels.Merge(object.GetAnnotations(), spec.CommonMetadata.Annotations)))
					objects = append(objects, object)
				}
			}
		}
	}
	return lists.UniqueBy(objects, func(o checkout.Object) string { return o.GroupVersionKind().Group + "/" + o.ID() }), nil
}

func orNil(pairs map[string]string) map[string]string {
	if len(pairs) == 0 {
		return nil
	}
	return pairs
}

func (s resourceSet) texts() (texts []string) {
	for _, step := range append([]Templates{s.Templates}, s.Steps...) {
		for _, resource := range step.Resources {
			text, _ := yaml.Marshal(resource) // it is a tree of values
			texts = append(texts, string(text))
		}
		if step.ResourcesTemplate != "" {
			texts = append(texts, step.ResourcesTemplate)
		}
	}
	return texts
}

func fill(text string, set inputSet) (manifest.Manifest, error) {
	toYAML := func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return string(text), err
	}
	t := template.New("resources").Delims("<<", ">>").Option("missingkey=error").Funcs(sprig.HermeticTxtFuncMap()).Funcs(template.FuncMap{
		"inputs": func() inputSet { return set }, "toYaml": toYAML, "mustToYaml": toYAML,
		"slugify": func(name string) string { return checkout.Slug(name, 63, true) },
	})
	filled, err := render.ExecuteBounded(t, text, nil)
	if err == nil {
		err = yamlfile.CheckAliases("its template", []byte(filled))
	}
	if err != nil {
		return nil, err
	}
	return manifest.Parse(filled, "")
}

// inputSets has one empty set for a ResourceSet that takes no inputs.
func (c *cluster) inputSets(definition checkout.Object, spec resourceSet) (sets []inputSet, err error) {
	if len(spec.Inputs)+len(spec.InputsFrom) == 0 {
		return []inputSet{nil}, nil
	}
	providers, err := c.providers(definition, spec)
	if err != nil {
		return nil, err
	}
	if spec.InputStrategy.Name == "Permute" {
		return permute(providers)
	}
	for _, p := range providers {
		sets = append(sets, p.sets...)
	}
	return sets, nil
}

func (c *cluster) providers(definition checkout.Object, spec resourceSet) (all []provider, err error) {
	if len(spec.Inputs) > 0 {
		all = append(all, providerOf(definition, spec.Inputs))
	}
	var named []checkout.Object
	for _, from := range spec.InputsFrom {
		selector, err := metav1.LabelSelectorAsSelector(from.Selector)
		if err != nil {
			return nil, fmt.Errorf("inputsFrom: %w", err)
		}
		found := lists.Filter(c.applied(), func(o checkout.Object) bool {
			return o.Is(operatorGroup, "ResourceSetInputProvider") && cmp.Or(o.GetNamespace(), definition.GetNamespace()) == definition.GetNamespace() &&
				(o.GetName() == from.Name || selector.Matches(labels.Set(o.GetLabels())))
		})
		if named = append(named, found...); len(found) == 0 {
			return nil, fmt.Errorf("inputsFrom: the repository defines no ResourceSetInputProvider that matches %s", cmp.Or(from.Name, selector.String()))
		}
	}
	slices.SortFunc(named, func(a, b checkout.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
	for _, o := range lists.UniqueBy(named, checkout.Object.ID) {
		var own struct {
			Type          string
			DefaultValues inputSet
		}
		if err := checkout.Decode(o.Object["spec"], &own); err != nil {
			return nil, fmt.Errorf("%s: %w", o, err)
		}
		if own.Type != "Static" {
			return nil, fmt.Errorf("%s is of the type %s, which asks a service, and seatrial asks none", o, own.Type)
		}
		all = append(all, providerOf(o, []inputSet{own.DefaultValues}))
	}
	return all, nil
}

// providerOf adds the fields that every set has. The operator's own id may come from a UID, so this one only stands for it.
func providerOf(o checkout.Object, sets []inputSet) provider {
	p := provider{name: strings.ReplaceAll(checkout.Slug(o.GetName(), 253, false), "-", "_")}
	for i, given := range sets {
		set := inputSet{"id": idOf(fmt.Sprint(o.ID(), i))}
		maps.Copy(set, given)
		set["provider"] = map[string]any{"apiVersion": o.GetAPIVersion(), "kind": o.GetKind(), "name": o.GetName(), "namespace": o.GetNamespace()}
		p.sets = append(p.sets, set)
	}
	return p
}

func idOf(text string) string { return fmt.Sprint(adler32.Checksum([]byte(text))) }

// permute combines one set of each provider, each under its provider's name.
func permute(providers []provider) ([]inputSet, error) {
	sets := []inputSet{{"id": ""}}
	for _, p := range providers {
		if len(sets)*len(p.sets) > maxPermutations {
			return nil, fmt.Errorf("its inputs have more than %d permutations", maxPermutations)
		}
		var longer []inputSet
		for _, set := range sets {
			for i, own := range p.sets {
				next := maps.Clone(set)
				next[p.name], next["id"] = own, fmt.Sprintf("%s/%s=%d", set["id"], p.name, i)
				longer = append(longer, next)
			}
		}
		sets = longer
	}
	for _, set := range sets {
		set["id"] = idOf(strings.TrimPrefix(fmt.Sprint(set["id"]), "/"))
	}
	return sets, nil
}
