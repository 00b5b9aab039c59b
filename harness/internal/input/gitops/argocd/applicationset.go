package argocd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
)

// parameters fill in a template once.
type parameters = map[string]any

// generator has one key that names its kind, and may have a selector.
type generator = map[string]any

// applicationSet is an ApplicationSet that is being expanded.
type applicationSet struct {
	*resolver
	style style
	file  string
	// unmatched is the first selector of a cluster generator that found no cluster.
	unmatched string
	// fruitless is the first pattern of a git generator that found nothing.
	fruitless string
}

// expand gives the Applications of an ApplicationSet. With an error, it still gives those of the other generators.
func (r *resolver) expand(ctx context.Context, definition checkout.Object) (applications []checkout.Object, err error) {
	var spec struct {
		GoTemplate        bool
		GoTemplateOptions []string
		Generators        []generator
		Template          map[string]any
		TemplatePatch     string
	}
	if err := checkout.Decode(definition.Object["spec"], &spec); err != nil {
		return nil, err
	}
	s := &applicationSet{resolver: r, file: definition.File, style: style{spec.GoTemplate, spec.GoTemplateOptions}}
	var first error
	for _, g := range spec.Generators {
		sets, err := s.generate(ctx, g)
		template := spec.Template
		for _, options := range g {
			if options, isMap := options.(map[string]any); isMap {
				own, _ := options["template"].(map[string]any)
				template = overlaid(template, withoutEmpty(own))
			}
		}
		for _, set := range sets {
			application := checkout.Object{File: definition.File, Trail: definition.Below(), Inputs: definition.Inputs}
			if application.Object, err = s.application(template, spec.TemplatePatch, set); err != nil {
				break
			}
			applications = append(applications, application)
		}
		first = cmp.Or(first, err)
	}
	switch needsCluster := s.unmatched != "" && r.Cluster == nil; {
	case first != nil:
	case needsCluster && len(applications) == 0:
		first = fmt.Errorf("it selects clusters by %s: describe one with --gitops-cluster FILE", s.unmatched)
	case needsCluster:
		r.workspace.Omit(definition, "clusters", "%s also selects clusters by %s: describe one with --gitops-cluster FILE", definition, s.unmatched)
	case len(applications) > 0:
	case s.unmatched != "":
		r.workspace.Note("Some ApplicationSets do not select the cluster of --gitops-cluster, and so define no release.")
	case s.fruitless != "":
		r.workspace.Omit(definition, "git", "%s in %s generates no Application, since nothing matches %s", definition, r.workspace.Show(definition.File), s.fruitless)
	default:
		r.workspace.Note("%s generates no Application.", definition)
	}
	return applications, first
}

func (s *applicationSet) application(template map[string]any, patch string, set parameters) (map[string]any, error) {
	filled, err := s.style.fillTree(template, set)
	if len(set) > 0 && dropNullValues(filled, false) {
		s.workspace.Note("Warning: %s: an ApplicationSet drops the nulls in valuesObject. Write them in helm.values.", s.workspace.Show(s.file))
	}
	if err == nil && patch != "" {
		filled, err = s.patched(filled, patch, set)
	}
	if err != nil {
		return nil, fmt.Errorf("template: %w%s", err, s.clusterHint(err.Error()))
	}
	tree, _ := filled.(map[string]any)
	if metadata, _ := tree["metadata"].(map[string]any); metadata["name"] == nil {
		return nil, errors.New("its template has no metadata.name")
	}
	return overlaid(tree, map[string]any{"apiVersion": group + "/v1alpha1", "kind": "Application"}), nil
}

func (s *applicationSet) patched(tree any, patch string, set parameters) (any, error) {
	text, err := s.style.fill(patch, set)
	if err != nil {
		return nil, err
	}
	var overlay any
	if overlay, err = fromYAML[any](text); err != nil || overlay == nil {
		return tree, err
	}
	change, _ := json.Marshal(overlay) // it was JSON before
	data, _ := json.Marshal(tree)      // it was JSON before
	if data, err = jsonpatch.MergePatch(data, change); err != nil {
		return nil, err
	}
	var result any
	err = json.Unmarshal(data, &result)
	return result, err
}

// generate runs a generator, and keeps the parameters that its selector matches.
func (s *applicationSet) generate(ctx context.Context, g generator) (sets []parameters, err error) {
	var kinds struct {
		List          *listGenerator
		Clusters      *clusterGenerator
		Git           *gitGenerator
		Matrix, Merge *combination
		Selector      metav1.LabelSelector
	}
	if err := checkout.Decode(g, &kinds); err != nil {
		return nil, fmt.Errorf("generators: %w", err)
	}
	switch {
	case kinds.List != nil:
		sets, err = s.list(*kinds.List)
	case kinds.Clusters != nil:
		sets, err = s.clusters(*kinds.Clusters)
	case kinds.Git != nil:
		sets, err = s.git(ctx, *kinds.Git)
	case kinds.Matrix != nil:
		sets, err = s.matrix(ctx, kinds.Matrix.Generators)
	case kinds.Merge != nil:
		sets, err = s.merge(ctx, *kinds.Merge)
	default:
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(g)), func(key string) bool { return key == "selector" })
		err = fmt.Errorf("seatrial runs the generators list, git, clusters, matrix and merge, and not %q", strings.Join(names, ", "))
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(sets, func(set parameters) bool { return !selects(kinds.Selector, flatten(set)) }), nil
}

// selects takes any text as a value, as Argo CD does here, and so cannot use Kubernetes' own selectors.
func selects(selector metav1.LabelSelector, set labels.Set) bool {
	for key, value := range selector.MatchLabels {
		if !set.Has(key) || set[key] != value {
			return false
		}
	}
	return !slices.ContainsFunc(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
		holds := set.Has(e.Key) && (len(e.Values) == 0 || slices.Contains(e.Values, set[e.Key]))
		return holds != (e.Operator == metav1.LabelSelectorOpIn || e.Operator == metav1.LabelSelectorOpExists)
	})
}

// overlaid is a copy of a tree with another over it.
func overlaid(below, above map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, below)
	for key, value := range above {
		lower, lowerIsMap := merged[key].(map[string]any)
		if upper, upperIsMap := value.(map[string]any); lowerIsMap && upperIsMap {
			value = overlaid(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

// withoutEmpty drops the empty texts with which a generator's template fills required fields.
func withoutEmpty(tree map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range tree {
		if below, isMap := value.(map[string]any); isMap {
			kept[key] = withoutEmpty(below)
		} else if value != nil && value != "" {
			kept[key] = value
		}
	}
	return kept
}
