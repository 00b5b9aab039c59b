package redact

import (
	"regexp"
	"slices"
	"strings"
)

// match is a stretch of a text, which answers questions about its surroundings.
type match struct {
	text     string
	from, to int
}

func (m match) before(text string) bool { return strings.HasSuffix(m.text[:m.from], text) }

func (m match) after(text string) bool { return strings.HasPrefix(m.text[m.to:], text) }

// lead is the last of the text before the match.
func (m match) lead() string {
	const length = 80
	return m.text[max(0, m.from-length):m.from]
}

// previous is the byte before the match. It is a blank at the start of the text, and after an escape such as \n.
func (m match) previous() byte {
	if m.from == 0 || m.before(`\n`) || m.before(`\t`) || m.before(`\r`) {
		return ' '
	}
	return m.text[m.from-1]
}

func (m match) next() byte {
	if m.to == len(m.text) {
		return ' '
	}
	return m.text[m.to]
}

// within reports whether the match lies inside an occurrence of a longer text.
func (m match) within(longer string) bool {
	return len(longer) >= m.to-m.from && strings.Contains(m.text[max(0, m.to-len(longer)):min(len(m.text), m.from+len(longer))], longer)
}

// standsAlone reports whether the match is no part of a longer word, name, key or path.
func (m match) standsAlone() bool {
	const joiners = "._-/"
	if isAlphanumeric(m.previous()) || strings.IndexByte(joiners, m.previous()) >= 0 || isAlphanumeric(m.next()) {
		return false
	}
	return strings.IndexByte(joiners, m.next()) < 0 || m.to+1 == len(m.text) || !isAlphanumeric(m.text[m.to+1])
}

func (m match) isQuoted() bool {
	return strings.IndexByte("\"'`", m.previous()) >= 0 && (m.next() == m.previous() || m.next() == '\\')
}

// inQuotes reports whether the match is a part of a quoted value.
func (m match) inQuotes() bool {
	line := m.text[max(0, m.from-reach):m.from]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	return (strings.Count(line, `"`)-strings.Count(line, `\"`))%2 == 1
}

var (
	pathOrKey  = regexp.MustCompile(`(?:^|/)(?:templates|charts|crds)/|\.(?:Values|Release|Chart)\b|^[A-Z][A-Za-z.]+/[a-z0-9]`)
	openAction = regexp.MustCompile(`" at <[^>]*$`)
)

// inPathOrKey reports whether the match is a part of a template's path, of a key such as .Values.db.user, or of a Kind/name.
func (m match) inPathOrKey() bool {
	inToken := func(c byte) bool { return isNameByte(c) || c == '/' }
	from, to := m.from, m.to
	for from > max(0, m.from-reach) && inToken(m.text[from-1]) {
		from--
	}
	for to < min(len(m.text), m.to+reach) && inToken(m.text[to]) {
		to++
	}
	token := m.text[from:to]
	isToken := !strings.ContainsFunc(token, func(c rune) bool { return c > 127 || !inToken(byte(c)) })
	return to-from > m.to-m.from && isToken && pathOrKey.MatchString(token) && !IsOpaque(m.text[m.from:m.to])
}

// helmsWords are the fixed parts of an error of rendering.
var helmsWords = []string{
	"template: ", `executing "`, "execution error at", "parse error", "error calling ", "nil pointer evaluating interface", "can't evaluate field",
	"wrong type for value", "in type interface", "expected string", "error converting YAML to JSON", "the values break the chart's schema",
	"does not match pattern", "missing property", "must be one of",
}

// inHelmsWords reports whether the match is in those, or in the template's action that such an error quotes.
func (m match) inHelmsWords() bool {
	return slices.ContainsFunc(helmsWords, m.within) || openAction.MatchString(m.text[max(0, m.from-reach):m.from])
}
