package gitops

import (
	"bytes"
	"regexp"
)

var (
	action       = regexp.MustCompile(`\{\{|\{%|<%`)
	templatePath = regexp.MustCompile(`(?i)templat|skeleton|scaffold|cookiecutter|\.(tpl|tmpl|gotmpl|j2|jinja2?)\.`)
	// foreignAction matches what only Helm, Jinja and their like would fill in.
	foreignAction = regexp.MustCompile(`\{\{[^}]*(\.(Values|Release|Chart|Capabilities|Env|Files)\b|\b(include|cookiecutter)\b)|\$\{\{|\{%|<%`)
	wholeLine     = regexp.MustCompile(`^\s*\{\{.*\}\}\s*$`)
	// ownTemplate matches the start of a field in which a definition may hold templates for its chart or for itself.
	ownTemplate   = regexp.MustCompile(`^[\s-]*(values|valuesObject|templatePatch|patch):`)
	hasGenerators = regexp.MustCompile(`(?m)^\s*generators:`)
)

// isForeignTemplate tells another tool's template from a definition with a mistake, for a file that does not parse. name is its path in the repository.
// Braces alone say nothing: an ApplicationSet is a template itself, and values often hold some.
func isForeignTemplate(name string, text []byte) bool {
	if action.Match(text) && templatePath.MatchString(name) && !hasGenerators.Match(text) {
		return true
	}
	ownIndent := -1
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		indent := len(line) - len(bytes.TrimLeft(line, " \t"))
		switch {
		case len(content) == 0 || content[0] == '#' || ownIndent >= 0 && indent > ownIndent:
		case ownTemplate.Match(line):
			ownIndent = indent
		case foreignAction.Match(line), wholeLine.Match(line) && !hasGenerators.Match(text):
			return true
		default:
			ownIndent = -1
		}
	}
	return false
}
