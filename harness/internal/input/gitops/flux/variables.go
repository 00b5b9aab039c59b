package flux

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/envsubst"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// unknownMark leaves unresolved only the definitions that end up with it.
const unknownMark = schema.UnknownVariable

var (
	marked = regexp.MustCompile(unknownMark + `(\w+)`)
	// assignsDefault matches ${NAME:=default} where it is a whole value, as it seldom is in a shell script.
	assignsDefault = regexp.MustCompile(`(?m)(?::|-) ["']?\$\{\w+:=[^}]*\}["']?$`)
	// withoutDefault matches ${NAME} and ${NAME%suffix}, and not ${NAME:=default}.
	withoutDefault = regexp.MustCompile(`\$\{([A-Za-z_]\w*)(?:[}%#/^,]|:\d)`)
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	known map[string]string
	// secret lists the values that came from Secrets.
	secret []string
	// lacksConfigMap and lacksSecret say that other variables may exist, whose names are not known.
	lacksConfigMap, lacksSecret bool
	always                      bool
}

// variables may find a ConfigMap or a Secret among the Kustomization's own objects, from an earlier apply.
func (c *cluster) variables(definition checkout.Object, postBuild *kustomizev1.PostBuild, own []checkout.Object) (variables, error) {
	vars := variables{known: map[string]string{}, always: postBuild.SubstituteStrategy == kustomizev1.SubstituteStrategyAlways}
	for _, from := range postBuild.SubstituteFrom {
		wanted := reference{Kind: from.Kind, Name: from.Name}.from(definition)
		object, exists := c.inCluster(wanted, definition)
		if at := slices.IndexFunc(own, wanted.matches); at >= 0 && !exists {
			object, exists = own[at], true
		}
		if !exists {
			object, exists = c.find(wanted, definition)
		}
		switch {
		case exists:
			data, err := c.data(object)
			if err != nil {
				return vars, fmt.Errorf("substituteFrom: %w", err)
			}
			maps.Copy(vars.known, data.Values)
			if vars.lacksSecret = vars.lacksSecret || data.Open; from.Kind == "Secret" {
				vars.secret = slices.AppendSeq(vars.secret, maps.Values(data.Values))
			}
		case from.Kind == "Secret":
			vars.lacksSecret = true
		case !from.Optional:
			vars.lacksConfigMap = true
		}
		vars.always = vars.always || !exists && !from.Optional
	}
	for name, value := range c.Vars {
		// It is a Secret's, or may be.
		if _, known := vars.known[name]; known && slices.Contains(vars.secret, vars.known[name]) || !known && vars.lacksSecret {
			vars.secret = append(vars.secret, value)
		}
	}
	maps.Copy(vars.known, c.Vars)
	maps.Copy(vars.known, postBuild.Substitute)
	c.secrets = append(c.secrets, vars.secret...)
	for _, name := range slices.Sorted(maps.Keys(vars.known)) {
		if err := yamlfile.CheckAliases("the variable "+name, []byte(vars.known[name])); err != nil {
			return vars, err
		}
	}
	return vars, nil
}

// kustomizationFor is one whose inline variables are all that an object needs, so that Flux's library asks no cluster.
func (v variables) kustomizationFor(object checkout.Object) unstructured.Unstructured {
	inline := map[string]any{}
	checkout.Strings(object.Object, func(_, text string) {
		for _, match := range withoutDefault.FindAllStringSubmatch(text, -1) {
			switch name := match[1]; {
			case v.lacksConfigMap:
				inline[name] = unknownMark + name
			case v.lacksSecret:
				inline[name] = checkout.Placeholder
			}
		}
	})
	for name, value := range v.known {
		inline[name] = value
	}
	return unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"postBuild": map[string]any{"substitute": inline}}}}
}

// withVariables substitutes in a HelmRelease that no Kustomization applies, if it evidently counts on one outside the repository.
// A variable with no value and no default stays as it is written.
func (c *cluster) withVariables(object checkout.Object) checkout.Object {
	if c.ByArgoCD || !object.Is(schema.HelmGroup, "HelmRelease") {
		return object
	}
	text, _ := yaml.Marshal(object.Object) // it was decoded from YAML
	known, isMeant := map[string]string{}, assignsDefault.Match(text)
	for _, match := range withoutDefault.FindAllSubmatch(text, -1) {
		name := string(match[1])
		_, isGiven := c.Vars[name]
		known[name], isMeant = "${"+name+"}", isMeant || isGiven
	}
	if !isMeant {
		return object
	}
	maps.Copy(known, c.Vars)
	substituted, err := envsubst.Eval(string(text), func(name string) (string, bool) { return known[name], true })
	var tree map[string]any
	if err != nil || yamlfile.CheckAliases("", []byte(substituted)) != nil || yaml.Unmarshal([]byte(substituted), &tree) != nil {
		return object
	}
	c.workspace.Note("No Kustomization here applies %s. Its variables get their defaults, and what --gitops-var gives.", object)
	for name, value := range c.Vars {
		if redact.NamesCredential(name) {
			c.secrets = append(c.secrets, value)
		}
	}
	object.Object = tree
	return object
}

// areComplete is false if the cluster may have variables that the repository does not tell of.
func (v variables) areComplete() bool { return !v.lacksConfigMap && !v.lacksSecret }

var notSet = regexp.MustCompile(`variable not set \(strict mode\): "(\w+)"`)

// substitutionError puts an undefined variable at its line.
func (c *cluster) substitutionError(in checkout.Object, vars variables, cause error) error {
	w := c.workspace
	match := notSet.FindStringSubmatch(cause.Error())
	if match == nil {
		return fmt.Errorf("%s in %s: %s", in, w.Show(in.File), vars.hide(cause.Error()))
	}
	problem := yamlfile.Problem{File: w.Show(in.File)}
	problem.Err = fmt.Errorf("${%[1]s} is not defined, which fails a Kustomization from Flux 2.9: define it, give it a default, "+
		"or write $${%[1]s} to keep the text. If only the cluster has it, use --gitops-var", match[1])
	for _, file := range slices.Concat([]string{in.File}, in.Inputs, in.Trail) {
		if problem.Line = checkout.LineOf(w.Raw(file), `(^|[^$])\$\{#?`+match[1]+`\b`); problem.Line > 0 {
			problem.File = w.Show(file)
			break
		}
	}
	return problem
}

// hide takes Secrets' values out of an error.
func (v variables) hide(text string) string {
	for _, value := range v.secret {
		if len(value) > 3 {
			text = strings.ReplaceAll(text, value, "(not shown)")
		}
	}
	return text
}

// checkVariables fails if a variable that is not known went into one of the trees.
func checkVariables(trees ...any) error {
	var names []string
	checkout.Strings(trees, func(_, text string) {
		for _, match := range marked.FindAllStringSubmatch(text, -1) {
			names = append(names, "${"+match[1]+"}")
		}
	})
	if slices.Sort(names); len(names) == 0 {
		return nil
	}
	return fmt.Errorf("it needs %s from a ConfigMap of substituteFrom that the repository does not define: use --gitops-var NAME=VALUE",
		strings.Join(slices.Compact(names), ", "))
}
