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

// Completions lists the names that a shell may offer: each engine and each of the releases, such as helm@3.19.0, alone and with one option.
func Completions(releases ...string) (names []string) {
	for _, definition := range Definitions() {
		bases := []string{string(definition.Family)}
		for _, release := range releases {
			if strings.HasPrefix(release, string(definition.Family)+"@") {
				bases = append(bases, release)
			}
		}
		for _, base := range bases {
			if Check(base) == nil {
				names = append(names, base)
			}
			for _, option := range definition.Options {
				if name := base + "+" + option; Check(name) == nil {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
