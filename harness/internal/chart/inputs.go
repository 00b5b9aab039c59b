package chart

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Scalar is one text or number among a chart's values.
type Scalar struct {
	// Keys lead to it from the top. They leave out the indexes of lists.
	Keys []string
	Text string
}

// Inputs is what a Chart remembers for each set of values.
type Inputs = []Scalar

// Scalars lists those of a tree of values.
func Scalars(tree map[string]any) []Scalar { return appendScalars(nil, nil, tree) }

func appendScalars(all []Scalar, keys []string, value any) []Scalar {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = appendScalars(all, append(slices.Clip(keys), key), value[key])
		}
	case []any:
		for _, item := range value {
			all = appendScalars(all, keys, item)
		}
	default:
		all = append(all, Scalar{keys, fmt.Sprint(value)})
	}
	return all
}

var (
	shortWord     = regexp.MustCompile(`^[A-Za-z][a-z]{0,9}$`)
	credentialKey = regexp.MustCompile(`(?i)(password|passwd|passphrase|token|secret|(api|access|private|license)[_-]?key)$`)
	referenceKey  = regexp.MustCompile(`(?i)existing|from|pull|tls`)
)

// IsWord reports whether the value is one short word, which other texts may hold by chance.
func (s Scalar) IsWord() bool { return shortWord.MatchString(s.Text) }

// IsCredential reports whether the value's key calls it a password or the like.
func (s Scalar) IsCredential() bool {
	key := s.Keys[len(s.Keys)-1]
	return credentialKey.MatchString(key) && !referenceKey.MatchString(key)
}

// SecretInputs lists the values, given or default, that are credentials or that the template of a Secret may read.
// It goes by the text of the templates, so it also works for a chart that does not render. In doubt it lists a value.
func (r Release) SecretInputs() []Scalar {
	found, _ := r.Chart.secretInputs.get(r.Values.String(), func() ([]Scalar, error) { return r.findSecretInputs(), nil })
	return slices.Clone(found)
}

func (r Release) findSecretInputs() []Scalar {
	tree, _ := r.Values.Tree() // values that cannot be read reach no template
	loaded, err := parse(r.Chart.files)
	if err != nil {
		return Scalars(tree)
	}
	scalars, sources := Scalars(tree), sourcesOf(loaded)
	if defaults, err := chartutil.CoalesceValues(loaded, nil); err == nil {
		// A chart's defaults are full of ordinary words, such as Always, which its errors use too.
		scalars = append(scalars, slices.DeleteFunc(Scalars(defaults), func(s Scalar) bool { return s.IsWord() && !s.IsCredential() && s.Text != "Secret" })...)
	}
	var inlined []Scalar
	var texts []string
	for _, scalar := range scalars {
		// A value may be a template for tpl, or a whole Secret for a key such as extraObjects.
		if texts = append(texts, scalar.Text); scalar.Text == "Secret" && scalar.Keys[len(scalar.Keys)-1] == "kind" {
			inlined = append(inlined, scalar)
		}
	}
	read := keysReadBySecrets(sources, texts)
	return slices.DeleteFunc(scalars, func(s Scalar) bool {
		isData := func(kind Scalar) bool {
			depth := len(kind.Keys) - 1
			return len(s.Keys) > depth && slices.Equal(s.Keys[:depth], kind.Keys[:depth]) && (s.Keys[depth] == "data" || s.Keys[depth] == "stringData")
		}
		return s.Text == "Secret" || !s.IsCredential() && !read["Values"] && !slices.ContainsFunc(s.Keys, func(key string) bool { return read[key] }) &&
			!slices.ContainsFunc(inlined, isData) && !secretKind.MatchString(s.Text)
	})
}

// sourcesOf lists the texts that Helm may execute as templates, dependencies' too.
func sourcesOf(loaded *helmchart.Chart) (texts []string) {
	for _, file := range slices.Concat(loaded.Templates, loaded.Files) {
		if !strings.HasPrefix(file.Name, "crds/") {
			texts = append(texts, string(file.Data))
		}
	}
	for _, dependency := range loaded.Dependencies() {
		texts = append(texts, sourcesOf(dependency)...)
	}
	return texts
}

var (
	secretKind    = regexp.MustCompile(`kind"?:\s*["']?(Secret\b|\{\{)`)
	documentStart = regexp.MustCompile(`(?m)^---`)
	setsScope     = regexp.MustCompile(`=|\b(with|range|set)\b`)
	definition    = regexp.MustCompile(`\{\{-?\s*(?:define|block)\s+"([^"]+)"`)
	quotedText    = regexp.MustCompile(`"([^"]+)"`)
	// These run a template whose name or text is known only while rendering.
	indirectCall = regexp.MustCompile(`\binclude\s+[^"\s]|\.Files\b`)
	tplCall      = regexp.MustCompile(`\btpl\b`)
	lastKey      = regexp.MustCompile(`(?:[\w-]+\.)*([\w-]+)`)
)

// keysReadBySecrets gives the last key of each path, such as .Values.auth.password, in the actions that a Secret's text can come from.
func keysReadBySecrets(sources, values []string) map[string]bool {
	var pending []string
	// bodies holds the named templates, and under the empty name those that only an indirect call can reach.
	bodies := map[string][]string{}
	for _, source := range slices.Concat(sources, values) {
		starts := definition.FindAllStringSubmatchIndex(source, -1)
		if len(starts) == 0 {
			bodies[""] = append(bodies[""], source)
		}
		for i, start := range starts {
			name, body := source[start[2]:start[3]], source[start[1]:]
			if i+1 < len(starts) {
				body = source[start[1]:starts[i+1][0]]
			}
			if bodies[name] = append(bodies[name], body); secretKind.MatchString(body) {
				pending = append(pending, callsOf(name, sources)...)
			}
		}
		pending = append(pending, secretActions(source)...)
	}
	keys, seen := map[string]bool{}, map[string]bool{}
	for len(pending) > 0 {
		next := pending[0]
		if pending = pending[1:]; seen[next] {
			continue
		}
		seen[next] = true
		for _, match := range lastKey.FindAllStringSubmatch(next, -1) {
			keys[match[1]] = true
		}
		if tplCall.MatchString(next) {
			for _, value := range values {
				pending = slices.AppendSeq(pending, actionsIn(value))
			}
			values = nil
		}
		var called []string
		if indirectCall.MatchString(next) {
			called = []string{""}
		}
		for _, match := range quotedText.FindAllStringSubmatch(next, -1) {
			called, keys[match[1]] = append(called, match[1]), true
		}
		for _, name := range called {
			for _, body := range bodies[name] {
				pending = slices.AppendSeq(pending, actionsIn(body))
			}
			delete(bodies, name)
		}
	}
	return keys
}

// secretActions lists the actions of a file's Secrets, and those elsewhere in it that may set a variable or the scope for them.
func secretActions(source string) (actions []string) {
	if !secretKind.MatchString(source) {
		return nil
	}
	for _, document := range documentStart.Split(source, -1) {
		isSecret := secretKind.MatchString(document)
		for found := range actionsIn(document) {
			if isSecret || setsScope.MatchString(found) {
				actions = append(actions, found)
			}
		}
	}
	return actions
}

// callsOf lists the actions that name a template, and so give it its arguments.
func callsOf(name string, sources []string) (actions []string) {
	quoted := `"` + name + `"`
	for _, source := range sources {
		for found := range actionsIn(source) {
			if strings.Contains(found, quoted) {
				actions = append(actions, found)
			}
		}
	}
	return actions
}
