package chart

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/internal/redact"
)

// Scalar is one text or number among a chart's values.
type Scalar struct {
	// Keys lead to it from the top. They leave out the indexes of lists.
	Keys []string
	Text string
}

// Scalars lists those of a tree of values.
func Scalars(tree map[string]any) []Scalar { return appendScalars(nil, nil, tree) }

// ScalarTexts lists the text of each of Scalars.
func ScalarTexts(tree map[string]any) []string {
	return lists.Map(Scalars(tree), func(s Scalar) string { return s.Text })
}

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

// Key is the last of its keys.
func (s Scalar) Key() string { return s.Keys[len(s.Keys)-1] }

// Inputs is what a release is made from, by origin. Its callers must not change it.
type Inputs struct {
	// Given are the user's values.
	Given map[string]any
	// Defaults and Texts are the chart's own values and files, dependencies' too.
	Defaults map[string]any
	Texts    []string

	// read gives the keys that a template may send to a Secret, or to a credential's place.
	read func() map[string]bool
}

// Inputs needs no rendering, so it also works for a chart that does not render.
func (r Release) Inputs() Inputs {
	found, _ := r.Chart.inputs.byValues.Get(r.Values.String(), func() (Inputs, error) {
		own, _ := r.Chart.inputs.own.Get(struct{}{}, r.Chart.readOwnInputs)
		in := Inputs{Defaults: own.defaults, Texts: own.texts}
		in.Given, _ = r.Values.Tree() // values that cannot be read reach no template
		in.read = sync.OnceValue(func() map[string]bool {
			if own.texts == nil {
				return map[string]bool{allValues: true}
			}
			return keysReadBySecrets(own.sources, slices.Concat(ScalarTexts(own.defaults), ScalarTexts(in.Given))) // tpl may run a value
		})
		return in, nil
	})
	return found
}

// knownInputs keeps what has been worked out of a chart's inputs.
type knownInputs struct {
	own      memo.Map[struct{}, ownInputs]
	byValues *memo.Recent[string, Inputs]
}

func newKnownInputs() *knownInputs {
	const keptValues = 32
	return &knownInputs{byValues: memo.NewRecent[string, Inputs](keptValues)}
}

// ownInputs is empty for a chart that does not parse.
type ownInputs struct {
	defaults       map[string]any
	sources, texts []string
}

func (c *Chart) readOwnInputs() (own ownInputs, _ error) {
	loaded, err := c.Parse()
	if err != nil {
		return own, err
	}
	own.defaults, _ = chartutil.CoalesceValues(loaded, nil)
	own.sources = Sources(loaded)
	// A values file that is kept in the chart's folder is the user's.
	own.texts = slices.DeleteFunc(slices.Clone(own.sources), func(text string) bool {
		return slices.ContainsFunc(loaded.Files, func(file *helmchart.File) bool {
			return valuesFileName.MatchString(file.Name) && string(file.Data) == text
		})
	})
	own.texts = append(own.texts, strings.Join(ScalarTexts(own.defaults), "\n"))
	return own, nil
}

var valuesFileName = regexp.MustCompile(`^(ci/)?[^/]*\.ya?ml$|(^|/)values[^/]*\.ya?ml$`)

// allValues is the key that a template reads if it takes .Values as a whole.
const allValues = "Values"

// Sent lists the values that a template may send to a Secret or to a credential's place, going by the templates' text.
// What the chart itself has is public, and counts only if it looks generated.
func (in Inputs) Sent() []Scalar {
	isPublic := func(s Scalar) bool {
		return slices.ContainsFunc(in.Texts, func(text string) bool { return strings.Contains(text, s.Text) })
	}
	given := slices.DeleteFunc(Scalars(in.Given), func(s Scalar) bool { return !in.isSent(s) || !redact.IsOpaque(s.Text) && isPublic(s) })
	defaults := slices.DeleteFunc(Scalars(in.Defaults), func(s Scalar) bool {
		return !redact.IsOpaque(s.Text) || !redact.LooksSecret(s.Text) || !in.isSent(s)
	})
	return append(given, defaults...)
}

func (in Inputs) isSent(s Scalar) bool {
	if redact.Describes(s.Key()) {
		return false
	}
	read := in.read()
	return slices.ContainsFunc(s.Keys, func(key string) bool { return read[key] }) || secretKind.MatchString(s.Text)
}

// MaybeSent is Sent for a chart that does not render, of which less is known.
// If a Secret's template takes .Values as a whole, it adds the user's values that are unlike a name or a word.
func (in Inputs) MaybeSent() []Scalar {
	return append(in.Sent(), slices.DeleteFunc(Scalars(in.Given), func(s Scalar) bool {
		return redact.Describes(s.Key()) || !redact.LooksSecret(s.Text) || !in.read()[allValues]
	})...)
}

// Sources lists the texts that Helm may execute as templates, dependencies' too.
func Sources(loaded *helmchart.Chart) (texts []string) {
	for _, file := range slices.Concat(loaded.Templates, loaded.Files) {
		if !strings.HasPrefix(file.Name, "crds/") {
			texts = append(texts, string(file.Data))
		}
	}
	for _, dependency := range loaded.Dependencies() {
		texts = append(texts, Sources(dependency)...)
	}
	return texts
}

var (
	secretKind    = regexp.MustCompile(`kind"?:\s*["']?(Secret\b|\{\{)`)
	documentStart = regexp.MustCompile(`(?m)^---`)
	setsScope     = regexp.MustCompile(`=|\b(with|range|set)\b`)
	condition     = regexp.MustCompile(`^\{\{-?\s*(?:(?:else\s+)?if\b[^=]*$|/\*)`)
	metadataBlock = regexp.MustCompile(`(?m)^metadata:.*\n(?:[ \t]+.*\n)*`)
	definition    = regexp.MustCompile(`\{\{-?\s*(?:define|block)\s+"([^"]+)"`)
	quotedText    = regexp.MustCompile(`"([^"]+)"`)
	// These run a template whose name or text is known only while rendering.
	indirectCall = regexp.MustCompile(`\binclude\s+[^"\s]|\.Files\b`)
	tplCall      = regexp.MustCompile(`\btpl\b`)
	lastKey      = regexp.MustCompile(`(?:[\w-]+\.)*([\w-]+)`)
)

// keysReadBySecrets gives the last key of each path, such as .Values.auth.password, in the actions that a Secret's data or a credential can come from.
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
		pending = slices.Concat(pending, secretActions(source), redact.CredentialActions(source))
	}
	keys, seen := map[string]bool{}, map[string]bool{}
	for len(pending) > 0 {
		next := pending[0]
		if pending = pending[1:]; seen[next] {
			continue
		}
		if seen[next] = true; condition.MatchString(next) {
			continue
		}
		for _, match := range lastKey.FindAllStringSubmatch(next, -1) {
			keys[match[1]] = true
		}
		if tplCall.MatchString(next) {
			for _, value := range values {
				pending = slices.AppendSeq(pending, Actions(value))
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
				pending = slices.AppendSeq(pending, Actions(body))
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
		document = metadataBlock.ReplaceAllString(document, "")
		for found := range Actions(document) {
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
		for found := range Actions(source) {
			if strings.Contains(found, quoted) {
				actions = append(actions, found)
			}
		}
	}
	return actions
}

// Actions gives each action of a template with its braces. One that is never closed counts up to the end of the text.
func Actions(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := strings.Index(text, "{{"); start >= 0; start = strings.Index(text, "{{") {
			end := len(text)
			if length := strings.Index(text[start+2:], "}}"); length >= 0 {
				end = start + length + len("{{}}")
			}
			if !yield(text[start:end]) {
				return
			}
			text = text[end:]
		}
	}
}
