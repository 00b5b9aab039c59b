package observe

import (
	"encoding/base64"
	"regexp"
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
	mu sync.Mutex
	// values are those of the Secrets, decoded.
	values map[string]bool
	// forms holds the texts to hide by their first bytes, so that a text is searched in one pass.
	forms map[string]map[string]extent
	// names are those that objects have or refer to. They stay readable, even if a value occurs within one.
	names map[string]bool
}

// extent says where a text is hidden.
type extent int

const (
	// asPart hides it unless it is also a name. A plain word is hidden only where it stands alone.
	asPart extent = iota + 1
	// asWhole hides it everywhere but within a longer name.
	asWhole
)

// Learn notes the names in any object, live or rendered, and the values of a Secret.
func (r *Redactor) Learn(body *unstructured.Unstructured) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.addNames(namesIn(body)...)
	if body.GetKind() != "Secret" {
		return
	}
	for _, section := range []string{"data", "stringData"} {
		for _, text := range sectionTexts(body.Object[section]) {
			decoded, err := base64.StdEncoding.DecodeString(text)
			switch {
			case body.Object["type"] == "helm.sh/release.v1":
				// Helm's record of a release is large and compressed, so it has no parts worth finding.
				r.addForms(asWhole, text, string(decoded))
			case section == "data" && err == nil:
				r.addValue(string(decoded))
			default:
				r.addValue(text)
			}
		}
	}
}

// LearnInput notes one of a chart's values from which a Secret is made, or may be.
func (r *Redactor) LearnInput(value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.addForms(asPart, formsOf(value)...)
	r.addForms(asPart, partsOf(value)...)
}

// Keep notes names that must stay readable, such as the files of templates.
func (r *Redactor) Keep(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.addNames(names...)
}

// RedactPart replaces a text whole if it holds a Secret's value, or occurs within one.
func (r *Redactor) RedactPart(text string) string {
	if r.Holds(text) || r.Redact(text) != text {
		return Redacted
	}
	return text
}

// Holds reports whether a text occurs within a Secret's value.
func (r *Redactor) Holds(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for value := range r.values {
		if len(text) >= shortestSecret && strings.Contains(value, text) {
			return true
		}
	}
	return false
}

func (r *Redactor) addNames(names ...string) {
	if r.names == nil {
		r.names = map[string]bool{}
	}
	for _, name := range names {
		r.names[name] = true
	}
}

func (r *Redactor) addValue(value string) {
	if r.values[value] {
		return
	}
	if r.values == nil {
		r.values = map[string]bool{}
	}
	r.values[value] = true
	r.addForms(asWhole, formsOf(value)...)
	r.addForms(asPart, partsOf(value)...)
}

func (r *Redactor) addForms(where extent, forms ...string) {
	if r.forms == nil {
		r.forms = map[string]map[string]extent{}
	}
	for _, form := range forms {
		if len(form) < shortestSecret {
			continue
		}
		start := form[:shortestSecret]
		if r.forms[start] == nil {
			r.forms[start] = map[string]extent{}
		}
		r.forms[start][form] = max(r.forms[start][form], where)
	}
}

// Redact replaces each value and each telling part of one, in any of the forms that programs print them in.
func (r *Redactor) Redact(text string) string { return r.redact(text, nil) }

// redact leaves the spared words alone too.
func (r *Redactor) redact(text string, spared map[string]bool) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var safe strings.Builder
	copied := 0
	for from := 0; from+shortestSecret <= len(text); from++ {
		to := r.hiddenUntil(text, from, spared)
		if to <= copied {
			continue
		}
		// Values that overlap share one mark, so that no part of either is left.
		if from >= copied {
			safe.WriteString(text[copied:from] + Redacted)
		}
		copied = to
	}
	return safe.String() + text[copied:]
}

// hiddenUntil is the end of the longest text to hide that starts at from. It is zero if there is none.
func (r *Redactor) hiddenUntil(text string, from int, spared map[string]bool) (end int) {
	for form, where := range r.forms[text[from:from+shortestSecret]] {
		found := match{text, from, from + quotedLength(text[from:], form)}
		switch {
		case found.to <= max(from, end), found.within(Redacted), spared[found.word()]:
		case where == asPart && (r.names[form] || plainWord.MatchString(form) && found.word() != form):
		case !r.withinName(found):
			end = found.to
		}
	}
	return end
}

func (r *Redactor) withinName(found match) bool {
	for name := range r.names {
		if len(name) > found.to-found.from && found.within(name) {
			return true
		}
	}
	return false
}

// quotedLength is how much of a form a text starts with: all of it, as much as a program printed before an ellipsis, or none.
func quotedLength(text, form string) int {
	if strings.HasPrefix(text, form) {
		return len(form)
	}
	const shortestCut = 6
	same := 0
	for same < min(len(text), len(form)) && text[same] == form[same] {
		same++
	}
	if rest := strings.TrimPrefix(text[same:], " "); same >= shortestCut && (strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…")) {
		return same
	}
	return 0
}

// match is a stretch of a text.
type match struct {
	text     string
	from, to int
}

// within reports whether the match lies inside an occurrence of name.
func (m match) within(name string) bool {
	return len(name) >= m.to-m.from && strings.Contains(m.text[max(0, m.to-len(name)):min(len(m.text), m.from+len(name))], name)
}

// word is the match with the lower-case letters on either side of it.
func (m match) word() string {
	isLetter := func(r rune) bool { return 'a' <= r && r <= 'z' }
	before := strings.TrimRightFunc(m.text[:m.from], isLetter)
	// The letter of an escape such as \n belongs to no word.
	if strings.HasSuffix(before, `\`) && len(before) < m.from {
		before = m.text[:len(before)+1]
	}
	return m.text[len(before) : len(m.text)-len(strings.TrimLeftFunc(m.text[m.to:], isLetter))]
}

var plainWord = regexp.MustCompile(`^[a-z]+$`)
