package argocd

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/render"
)

// style is how an ApplicationSet's templates are written: in Go's language, or with plain {{name}} tags.
type style struct {
	isGo    bool
	options []string
}

// shape gives a set as the style has it: a tree for Go, and else texts under dotted names.
func (s style) shape(set parameters) parameters {
	shaped := parameters{}
	if s.isGo {
		maps.Copy(shaped, set)
		return shaped
	}
	for name, text := range flatten(set) {
		shaped[name] = text
	}
	return shaped
}

func flatten(set parameters) map[string]string {
	flat := map[string]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, item := range value {
				add(name+"."+key, item)
			}
		case map[string]string:
			for key, item := range value {
				add(name+"."+key, item)
			}
		case []any:
			for i, item := range value {
				add(name+"."+strconv.Itoa(i), item)
			}
		default:
			flat[name[1:]] = fmt.Sprint(value)
		}
	}
	add("", set)
	return flat
}

// addValues adds a generator's values to a set. They may use the set's other parameters.
func (s style) addValues(set parameters, values map[string]string) (err error) {
	filled := map[string]any{}
	for name, text := range values {
		if filled[name], err = s.fill(text, set); err != nil {
			return fmt.Errorf("values: %w", err)
		}
	}
	if len(filled) > 0 {
		maps.Copy(set, s.shape(parameters{"values": filled}))
	}
	return nil
}

// fill leaves a plain tag as it is if the set has no such parameter.
func (s style) fill(text string, set parameters) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if !s.isGo {
		return unreplaced.ReplaceAllStringFunc(text, func(tag string) string {
			if value, known := set[strings.TrimSpace(tag[2:len(tag)-2])].(string); known {
				return value
			}
			return tag
		}), nil
	}
	for _, option := range s.options {
		// Package template panics on any other.
		if !slices.Contains([]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}, option) {
			return "", fmt.Errorf("goTemplateOptions: there is no option %q", option)
		}
	}
	return render.ExecuteBounded(template.New("").Funcs(functions()).Option(s.options...), text, set)
}

// fillTree fills in each key and each text of a tree by itself, as Argo CD does.
func (s style) fillTree(tree any, set parameters) (_ any, err error) {
	switch tree := tree.(type) {
	case string:
		return s.fill(tree, set)
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			if items[i], err = s.fillTree(item, set); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		filled := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			name, err := s.fill(key, set)
			if err == nil {
				filled[name], err = s.fillTree(tree[key], set)
			}
			if err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
	return tree, nil
}

// fillGenerator leaves for later those of a generator's values that use its own parameters, as Argo CD does from 3.4.
func (s style) fillGenerator(g generator, set parameters) (generator, error) {
	filled := generator{}
	for kind, options := range g {
		own, _ := options.(map[string]any)
		values, _ := own["values"].(map[string]any)
		nested, _ := own["generators"].([]any)
		own = maps.Clone(own)
		maps.DeleteFunc(own, func(key string, _ any) bool { return key == "values" || key == "generators" })
		tree, err := s.fillTree(own, set)
		if err != nil {
			return nil, err
		}
		own, _ = tree.(map[string]any)
		if own["values"], err = s.fillValues(values, set); err != nil {
			return nil, err
		}
		children := make([]any, len(nested))
		for i, child := range nested {
			child, _ := child.(generator)
			if children[i], err = s.fillGenerator(child, set); err != nil {
				return nil, err
			}
		}
		if own["generators"] = children; options != nil {
			filled[kind] = own
		}
	}
	return filled, nil
}

var lacksParameter = regexp.MustCompile(`map has no entry for key|can't evaluate field`)

func (s style) fillValues(values map[string]any, set parameters) (map[string]any, error) {
	strict, filled := style{s.isGo, []string{"missingkey=error"}}, map[string]any{}
	for name, value := range values {
		result, err := strict.fillTree(value, set)
		if err != nil && !lacksParameter.MatchString(err.Error()) {
			return nil, err
		} else if err != nil {
			result = value
		}
		filled[name] = result
	}
	return filled, nil
}

// functions are Argo CD's: Sprig's, without those that reach outside, and five more.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	all["normalize"], all["slugify"] = normalize, slugify
	all["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	all["fromYaml"], all["fromYamlArray"] = fromYAML[map[string]any], fromYAML[[]any]
	return all
})

func fromYAML[T any](text string) (value T, err error) {
	if err = yamlfile.CheckAliases("the text", []byte(text)); err == nil {
		err = yaml.Unmarshal([]byte(text), &value)
	}
	return value, err
}

var notInHostName = regexp.MustCompile(`[^-a-z0-9.]`)

func normalize(name string) string {
	const longest = 253
	name = notInHostName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes a name, after an optional length and an optional choice of whether to cut only between words.
func slugify(arguments ...any) string {
	longest, betweenWords, name := 50, true, ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			longest = max(argument, 0)
		case bool:
			betweenWords = argument
		case string:
			name = argument
		}
	}
	return checkout.Slug(name, longest, betweenWords)
}
