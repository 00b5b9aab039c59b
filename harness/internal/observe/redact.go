package observe

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// shortestSecret is the length below which a value is left alone: "1" or "db" would match everywhere.
const shortestSecret = 4

// Redacted stands in the place of a Secret's value.
const Redacted = "[secret]"

// Redactor removes Secrets' values from text. Its zero value knows none. It is safe for concurrent use.
type Redactor struct {
	mu       sync.Mutex
	values   map[string]bool
	replacer *strings.Replacer
}

// Learn notes the values of a Secret, live or rendered, and ignores any other object.
func (r *Redactor) Learn(body *unstructured.Unstructured) {
	if body.GetKind() != "Secret" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, section := range []string{"data", "stringData"} {
		entries, _ := body.Object[section].(map[string]any)
		for _, entry := range entries {
			text, _ := entry.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); section == "data" && err == nil {
				text = string(decoded)
			}
			r.add(text)
		}
	}
}

func (r *Redactor) add(value string) {
	if len(value) < shortestSecret || r.values[value] {
		return
	}
	if r.values == nil {
		r.values = map[string]bool{}
	}
	quoted := strconv.Quote(value)
	inJSON, _ := json.Marshal(value) // it is a string
	forms := []string{
		value, quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1]), url.QueryEscape(value),
		strings.Join(strings.Fields(value), " "), // as a finding quotes it
	}
	forms = append(forms, base64Forms(value)...)
	// A log holds only its last lines, so each line of a value counts by itself.
	for line := range strings.Lines(value) {
		forms = append(forms, strings.TrimSpace(line))
	}
	for _, form := range forms {
		if len(form) >= shortestSecret {
			r.values[form] = true
		}
	}
	r.replacer = nil
}

// base64Forms covers a value alone, and at each offset within a longer text such as user:password.
// It covers each line of those too, as the base64 command wraps them.
func base64Forms(value string) (forms []string) {
	const shortestPart, wrap = 8, 76
	for _, whole := range []string{value, value + "\n"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(whole))
		forms = append(forms, encoded)
		for line := range slices.Chunk([]byte(encoded), wrap) {
			if len(line) >= shortestPart {
				forms = append(forms, string(line))
			}
		}
	}
	for offset := range 3 {
		inner := value[offset:]
		if part := base64.StdEncoding.EncodeToString([]byte(inner[:len(inner)/3*3])); len(part) >= shortestPart {
			forms = append(forms, part)
		}
	}
	return forms
}

// Redact replaces each value, plain or in base64.
func (r *Redactor) Redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.replacer == nil {
		var pairs []string
		// The longest goes first, so that a value which holds another is not left in part.
		for _, value := range slices.SortedFunc(maps.Keys(r.values), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, value, Redacted)
		}
		r.replacer = strings.NewReplacer(pairs...)
	}
	return r.replacer.Replace(text)
}

// RedactPart replaces a text whole if any value holds it, with or without its backslashes.
func (r *Redactor) RedactPart(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	bare := strings.ReplaceAll(text, `\`, "")
	for value := range r.values {
		if len(bare) >= shortestSecret && (strings.Contains(value, text) || strings.Contains(value, bare)) {
			return Redacted
		}
	}
	return text
}
