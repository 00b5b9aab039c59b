// Package redact keeps credentials out of all that seatrial shows or saves, and changes nothing else.
//
// A Redactor first learns which values are secret, from where each came from and where it goes: a Secret, a setting whose
// name calls it a credential, or a credential's place in a URL, a command or a config file. How a text is then searched
// depends on who wrote it. See Foreign, Sentence, Name and SourceLine.
package redact

import (
	"slices"
	"strings"
	"sync"
)

// Mark stands in the place of what is hidden.
const Mark = "[secret]"

// grade says how sure it is that a value is a credential.
type grade int

const (
	harmless grade = iota
	// setting is a host, a user or the like that a Secret holds. It is harmless if the chart itself has it.
	setting
	// private is any other value of a Secret, or one whose name only suggests a credential.
	private
	// likely is a credential unless it names an object or a key, as the value of "secret" or "secretKey" often does.
	likely
	certain
)

// shortest is the length below which a host, a user, or a number that is not named as a credential is not looked for.
const shortest = 4

// Redactor knows the secret values of one release. Its zero value knows none. It is safe for concurrent use.
type Redactor struct {
	mu     sync.Mutex
	values map[string]grade
	// forms holds the ways in which the values may be printed, by their first bytes, so that a text is searched in one pass.
	forms map[string][]form
	// names are those of objects, containers, keys and templates.
	names map[string]bool
	// chartTexts are the chart's own files, and inChart caches what has been looked for in them.
	chartTexts []string
	inChart    map[string]bool
	// scanned holds the texts that have been searched for credentials, since a live object is seen many times.
	scanned map[string]bool
}

// form is one way to print a value.
type form struct {
	text, value string
	opaque      bool
}

// Keep notes names that must stay readable.
func (r *Redactor) Keep(names ...string) {
	r.learn(func() { r.keep(names...) })
}

// KeepChart notes the texts of a chart's own files, which anybody who has the chart can read.
func (r *Redactor) KeepChart(texts []string) {
	r.learn(func() { r.chartTexts, r.inChart = append(r.chartTexts, texts...), map[string]bool{} })
}

// learn runs a change of the Redactor under its lock.
func (r *Redactor) learn(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.values == nil {
		r.values, r.forms, r.names, r.scanned = map[string]grade{}, map[string][]form{}, map[string]bool{}, map[string]bool{}
		register(r)
	}
	change()
}

func (r *Redactor) keep(names ...string) {
	for _, name := range names {
		r.names[name] = true
	}
}

func (r *Redactor) add(value string, g grade) {
	value = strings.TrimSpace(value)
	known := r.values[value]
	if g <= known || isBlank(value) || len(value) < shortest && (g == setting || g < certain && isNumber(value)) {
		return
	}
	if r.values[value] = g; known != harmless {
		return
	}
	for _, text := range formsOf(value) {
		start := text[:min(len(text), shortest)]
		r.forms[start] = append(r.forms[start], form{text, value, IsOpaque(text)})
	}
}

// gradeOf settles what is left open until all names and the chart are known.
func (r *Redactor) gradeOf(value string) grade {
	g := r.values[value]
	firstLabel, _, _ := strings.Cut(value, ".")
	switch {
	case g < certain && r.names[value]:
		return harmless
	case g == setting && (r.names[firstLabel] || r.isInChart(value)):
		return harmless
	}
	return g
}

func (r *Redactor) isInChart(text string) bool {
	found, known := r.inChart[text]
	if !known && len(r.chartTexts) > 0 {
		found = slices.ContainsFunc(r.chartTexts, func(file string) bool { return strings.Contains(file, text) })
		r.inChart[text] = found
	}
	return found
}

// Reveals reports whether showing a value would show a secret one, or a part of one.
func (r *Redactor) Reveals(text string) bool { return r.Foreign(text) != text || r.Holds(text) }

// Holds reports whether a text is a secret value, or a part of one that is no name and is not in the chart.
func (r *Redactor) Holds(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for value := range r.values {
		if r.gradeOf(value) != harmless && (value == text || r.isPart(text, value)) {
			return true
		}
	}
	return false
}

func (r *Redactor) isPart(text, value string) bool {
	return len(text) >= shortest && strings.Contains(value, text) && !r.names[text] && !r.isInChart(text)
}
