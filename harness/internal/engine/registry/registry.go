// Package registry knows the engines by name.
package registry

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/argocd"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/engine/fluxmodel"
	"github.com/seatrial/seatrial/harness/internal/engine/helm3"
	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

const noWait = "nowait"

// Definitions lists every engine, in the order of a report's columns.
func Definitions() []engine.Definition {
	return []engine.Definition{helm3.Definition(), helm4.Definition(), flux.Definition(), fluxmodel.Definition(), argocd.Definition()}
}

// Defaults lists the engines of a scenario that names none.
func Defaults() []string {
	return []string{string(engine.Helm3), string(engine.Helm4), string(engine.Flux), string(engine.ArgoCD)}
}

// ForPrerequisites is the engine that installs the releases that the tested one needs.
func ForPrerequisites() engine.ID { return engine.ID{Family: engine.Helm3} }

// Control is the engine of the run that shows whether a post hook makes a chart's pods ready.
func Control() engine.ID { return engine.ID{Family: engine.Helm3, Options: engine.Options{noWait}} }

// Check says what is wrong with an engine's name, if anything.
func Check(name string) error {
	_, err := Find(engine.ParseID(name))
	return err
}

// Find gives an engine's definition, or says what is wrong with its ID.
func Find(id engine.ID) (engine.Definition, error) {
	for _, definition := range Definitions() {
		if definition.Family == id.Family && id.Version == "" {
			return definition, checkOptions(definition, id.Options)
		}
	}
	return engine.Definition{}, suggest.Unknown("engine", id.Base(), engine.Families())
}

// Semantics says what an engine does with a chart. The ID must have passed Check.
func Semantics(id engine.ID) manifest.Semantics {
	definition, _ := Find(id)
	return definition.Semantics(id)
}

func checkOptions(definition engine.Definition, options engine.Options) error {
	for i, option := range options {
		if !definition.Options.Has(option) {
			return suggest.Unknown(string(definition.Family)+" option", option, definition.Options)
		}
		if options[:i].Has(option) {
			return fmt.Errorf("%s option %q is given twice", definition.Family, option)
		}
	}
	for _, pair := range definition.Exclusive {
		if options.Has(pair[0]) && options.Has(pair[1]) {
			return fmt.Errorf("%s options %q and %q exclude each other", definition.Family, pair[0], pair[1])
		}
	}
	return nil
}

// WithoutWait is the engine with the option that keeps it from waiting for pods, in place of any that says how to wait.
func WithoutWait(id engine.ID) engine.ID {
	definition, _ := Find(id)
	others := slices.DeleteFunc(slices.Clone(id.Options), func(option string) bool {
		return option == noWait || slices.Contains(definition.Exclusive, [2]string{option, noWait}) || slices.Contains(definition.Exclusive, [2]string{noWait, option})
	})
	id.Options = slices.Concat(others, engine.Options{noWait})
	return id
}

// Choice is an engine to run for an entry of a scenario's list.
type Choice struct {
	// Listed is the entry as the scenario writes it, and so its key under except.
	Listed string
	ID     engine.ID
	// MayUseModel marks a flux that nobody asked for by name, which the model may replace.
	MayUseModel bool
}

// Choose filters a scenario's list. An engine that is wanted without options selects its entries with any.
func Choose(listed, wanted []string) []Choice {
	if len(listed) == 0 {
		listed = Defaults()
	}
	var chosen []Choice
	for _, entry := range listed {
		id := engine.ParseID(entry)
		if len(wanted) == 0 {
			chosen = append(chosen, Choice{entry, id, id.Family == engine.Flux})
			continue
		}
		candidates := []engine.ID{id}
		if model := id.As(engine.FluxModel); id.Family == engine.Flux && !slices.Contains(listed, model.String()) {
			candidates = append(candidates, model)
		}
		for _, candidate := range candidates {
			if slices.ContainsFunc(wanted, func(name string) bool { return engine.ParseID(name).Selects(candidate) }) {
				chosen = append(chosen, Choice{Listed: entry, ID: candidate})
			}
		}
	}
	return chosen
}
