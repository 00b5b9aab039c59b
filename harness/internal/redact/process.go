package redact

import (
	"log/slog"
	"regexp"
	"slices"
	"sync"
)

// process lists the Redactors of a command, for the texts that belong to no single run.
var process struct {
	sync.Mutex
	watchers  int
	redactors []*Redactor
}

// Watch has Unattributed and LogAttribute use what every Redactor learns, until stop is called.
func Watch() (stop func()) {
	process.Lock()
	defer process.Unlock()
	process.watchers++
	return func() {
		process.Lock()
		defer process.Unlock()
		if process.watchers--; process.watchers == 0 {
			process.redactors = nil
		}
	}
}

func register(r *Redactor) {
	process.Lock()
	defer process.Unlock()
	if process.watchers > 0 {
		process.redactors = append(process.redactors, r)
	}
}

// Release ends a Redactor's part in Unattributed, and so lets its memory go. It is for one that knows only made-up secrets of its own.
func (r *Redactor) Release() {
	process.Lock()
	defer process.Unlock()
	process.redactors = slices.DeleteFunc(process.redactors, func(other *Redactor) bool { return other == r })
}

func withAll(text string, redact func(*Redactor, string) string) string {
	process.Lock()
	all := slices.Clone(process.redactors)
	process.Unlock()
	if len(all) == 0 {
		all = []*Redactor{{}}
	}
	for _, r := range all {
		text = redact(r, text)
	}
	return text
}

// Unattributed is Sentence for a text that may be about any release, such as a note or a command's last error.
func Unattributed(text string) string {
	return withAll(quotedYAML.ReplaceAllString(text, "$1$2(not shown)"), (*Redactor).Sentence)
}

// quotedYAML matches the value that a YAML parser has stumbled over. In a file that does not parse, nobody can tell which are secret.
var quotedYAML = regexp.MustCompile("(unknown anchor )'[^']*'|(!!\\w+ )`[^`]*`")

// quotedValue matches the value at the end of a warning that Helm gives while it merges values, which is before any is known as secret.
var quotedValue = regexp.MustCompile(`(?s)(non-table value|with non table for \S+) \(.*\)`)

// LogAttribute is a slog.HandlerOptions.ReplaceAttr that redacts the logs of libraries.
func LogAttribute(_ []string, attribute slog.Attr) slog.Attr {
	if attribute.Key == slog.TimeKey || attribute.Key == slog.LevelKey {
		return attribute
	}
	text := quotedValue.ReplaceAllString(attribute.Value.String(), "$1 (not shown)")
	if attribute.Key == "value" || gradeByName(attribute.Key, text) >= likely {
		return slog.String(attribute.Key, Mark)
	}
	return slog.String(attribute.Key, withAll(text, (*Redactor).Foreign))
}
