package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// author says who wrote a text, which decides where in it a secret value can be more than a coincidence.
type author int

const (
	// namer wrote a name or a path.
	namer author = iota
	// chartAuthor wrote a template.
	chartAuthor
	// seatrial wrote sentences, which may quote a value.
	seatrial
	// stranger is a program, an engine or the API server.
	stranger
)

// Foreign redacts what a program, an engine or the API server wrote. Names, paths, keys and ports in it stay.
func (r *Redactor) Foreign(text string) string { return r.redact(text, stranger) }

// Sentence redacts seatrial's own words. A value that is an ordinary word is hidden only where it is quoted as a value.
func (r *Redactor) Sentence(text string) string { return r.redact(text, seatrial) }

// Name redacts a name or a path, which changes only if a credential was put into it.
func (r *Redactor) Name(text string) string { return r.redact(text, namer) }

func (r *Redactor) redact(text string, by author) string {
	var hidden []secretSpan
	if by >= seatrial {
		hidden = placesIn(text)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	hidden = slices.DeleteFunc(hidden, func(p secretSpan) bool { return !r.isEvident(match{text, p.from, p.to}, p, by) })
	hiddenUntil := 0
	for from := 0; from < len(text) && len(r.forms) > 0; from++ {
		for length := 1; length <= shortest && from+length <= len(text); length++ {
			for _, f := range r.forms[text[from:from+length]] {
				if from+len(f.text) <= hiddenUntil {
					continue
				}
				found := match{text, from, from + quotedLength(text[from:], f.text)}
				if found.to > from && r.hides(found, f, by) {
					hidden, hiddenUntil = append(hidden, secretSpan{from: found.from, to: found.to}), max(hiddenUntil, found.to)
				}
			}
		}
	}
	return masked(text, hidden, Mark)
}

// masked gives places that overlap one mark, so that no part of either is left.
func masked(text string, places []secretSpan, mark string) string {
	if len(places) == 0 {
		return text
	}
	slices.SortFunc(places, func(a, b secretSpan) int { return cmp.Compare(a.from, b.from) })
	var safe strings.Builder
	copied := 0
	for _, p := range places {
		if p.from >= copied {
			safe.WriteString(text[copied:p.from] + mark)
		}
		copied = max(copied, p.to)
	}
	return safe.String() + text[copied:]
}

// isEvident reports whether a place in a message holds a credential, though nobody has told of its value.
func (r *Redactor) isEvident(m match, p secretSpan, by author) bool {
	value := m.text[m.from:m.to]
	switch {
	case p.guessed, strings.Contains(value, Mark), r.names[value] && r.values[value] < certain:
		return false
	case p.grade < certain:
		return IsOpaque(value)
	case isWord(value) && by == seatrial:
		return m.before(":") && m.after("@") || queryParameter.MatchString(m.lead())
	case isWord(value):
		// A chart's own message may give an example, as in "--set password=example".
		return r.values[value] != harmless || !r.isInChart(m.text[max(0, m.from-8):m.to])
	}
	return true
}

// hides decides on one occurrence of a form.
func (r *Redactor) hides(m match, f form, by author) bool {
	g, opaque := r.gradeOf(f.value), f.opaque
	switch {
	case g == harmless, m.within(Mark):
		return false
	case g == certain && opaque:
		return true
	case by == chartAuthor && m.after(":"): // a key
		return false
	case g == certain && !isWord(f.text) && !isNumber(f.text) && !r.names[f.text] && !r.isInChart(f.text):
		return true // a name that holds it was made from it
	case g == certain && !isWord(f.text) && isNumber(f.text):
		return !isDigit(m.previous()) && !isDigit(m.next())
	case by == namer, by == chartAuthor && g < likely && !opaque:
		return false
	case r.withinName(m) || m.inPathOrKey():
		return false
	case isWord(f.text), r.names[f.text]:
		return r.hidesWord(m, g, by)
	case isNumber(f.text):
		return !isDigit(m.previous()) && !isDigit(m.next())
	case g >= likely, opaque:
		return true
	}
	return !isAlphanumeric(m.previous()) && !isAlphanumeric(m.next())
}

var (
	queryParameter = regexp.MustCompile(`[?&][\w.-]+=$`)
	keyBefore      = regexp.MustCompile(`([\w./-]+)\\?["']?(?:=|: )\\?["']?$`)
	portBefore     = regexp.MustCompile(`(?i)(?:[\w\]]:|(?:port|line|code|status)s?["']?[ :=]+["']?)$`)
	// What follows these is the name of a thing, and not a value.
	nounBefore = regexp.MustCompile(`(?i)(?:(?:container|volume|key|property|properties|field|lookup|named?|release|chart|namespace|host|user|role|` +
		`database|service|secret|configmap|account|pod|job|deployment|set|claim|image|template|include|hook|resource)(?:e?s)?(?:\.[\w.]+)?:?[ =]\\?["']?|\[|@|://)$`)
)

// hidesWord decides on a value that may be in the text by chance.
func (r *Redactor) hidesWord(m match, g grade, by author) bool {
	word, lead := m.text[m.from:m.to], m.lead()
	if g >= likely && (m.before(" -p") && !isAlphanumeric(m.next()) || m.after("@") && (m.before(":") || m.before("/"))) {
		return true
	}
	if !m.standsAlone() || by == chartAuthor {
		return false
	}
	var key string
	if found := keyBefore.FindStringSubmatch(lead); found != nil {
		key = found[1]
	}
	isName := r.names[word] || mayNameCredential(word) && roleOf(word) >= suggestive
	switch {
	case NamesCredential(key) && (roleOf(key) == credential || !isName):
		return true
	case isNumber(word) && (portBefore.MatchString(lead) || len(word) < 3 && !m.isQuoted()):
		return false
	case isName && (nounBefore.MatchString(lead) || m.after(":") || m.after("=") || roleOf(word) >= suggestive):
		return false
	case by == seatrial:
		return !isName && (m.isQuoted() || m.inQuotes() || key != "" && !m.after(" ") || key != "" && isNumber(word))
	}
	return !m.inHelmsWords()
}

func (r *Redactor) withinName(m match) bool {
	if !isNameByte(m.previous()) && !isNameByte(m.next()) && m.previous() != '/' && m.next() != '/' {
		return false
	}
	for name := range r.names {
		if len(name) > m.to-m.from && m.within(name) {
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

// addressMask is what Go's own errors have in the place of a URL's password. Unlike Mark, it leaves a URL valid.
const addressMask = "xxxxx"

// Address is a URL without its password, and without a token as its user or in its query. Any other text stays as it is.
func Address(address string) string {
	if !strings.Contains(address, "://") {
		return address
	}
	return masked(address, slices.DeleteFunc(placesIn(address), func(p secretSpan) bool { return p.guessed }), addressMask)
}
