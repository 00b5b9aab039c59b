package registry

import (
	"fmt"
	"strings"
)

// Pattern is a regular expression for engines' names. Check is stricter.
func Pattern() string {
	const version = `@v?[0-9][0-9A-Za-z.-]*`
	var names []string
	for _, definition := range Definitions() {
		name := string(definition.Family)
		if definition.NeedsVersion {
			name += version
		} else if definition.CheckVersion != nil {
			name += "(" + version + ")?"
		}
		names = append(names, fmt.Sprintf(`%s(\+(%s))*`, name, strings.Join(definition.Options, "|")))
	}
	return "^(" + strings.Join(names, "|") + ")$"
}

// Completions lists the names that a shell may offer: each engine that needs no version, alone and with one option.
func Completions() (names []string) {
	for _, definition := range Definitions() {
		if definition.NeedsVersion {
			continue
		}
		names = append(names, string(definition.Family))
		for _, option := range definition.Options {
			names = append(names, string(definition.Family)+"+"+option)
		}
	}
	return names
}
