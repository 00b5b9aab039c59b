package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
)

// Choice is an engine to run for an entry of a scenario's list.
type Choice struct {
	// Listed is the entry as the scenario writes it, and so its key under except.
	Listed string
	ID     engine.ID
	// MayUseModel marks a flux that nobody asked for by name, which the model may replace.
	MayUseModel bool
}

// Choose filters a scenario's list. An engine that is wanted without options selects its entries with any,
// and one without a version also the entries for its releases, so that the plain names together select all.
// A wanted release, such as helm@3.19.0, also runs for the entries of its unversioned engine, unless the list has it too.
func Choose(listed, wanted []string) []Choice {
	if len(listed) == 0 {
		listed = Defaults()
	}
	var chosen []Choice
	for _, entry := range listed {
		id := engine.ParseID(entry)
		if len(wanted) == 0 {
			chosen = append(chosen, Choice{entry, id, id.Family == engine.Flux && id.Version == ""})
			continue
		}
		candidates := []engine.ID{id}
		for _, other := range substitutes(id, wanted) {
			isOther := func(name string) bool { return engine.ParseID(name).Equal(other) }
			if !slices.ContainsFunc(listed, isOther) && !slices.ContainsFunc(candidates, other.Equal) {
				candidates = append(candidates, other)
			}
		}
		for _, candidate := range candidates {
			selects := func(name string) bool {
				asked := engine.ParseID(name)
				return asked.Selects(candidate) || candidate.Equal(id) && asked.Selects(id.Unversioned())
			}
			if slices.ContainsFunc(wanted, selects) {
				chosen = append(chosen, Choice{Listed: entry, ID: candidate})
			}
		}
	}
	return chosen
}

// substitutes lists the engines that may be held to the expectations of a listed one.
func substitutes(listed engine.ID, wanted []string) (found []engine.ID) {
	if listed.Version != "" {
		return nil
	}
	if listed.Family == engine.Flux {
		found = append(found, listed.As(engine.FluxModel))
	}
	for _, name := range wanted {
		release := engine.ParseID(name)
		release.Options = listed.Options
		// An old release may lack one of the options.
		if _, err := Find(release); err == nil && release.Version != "" && release.Unversioned().Equal(listed) {
			found = append(found, release)
		}
	}
	return found
}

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
