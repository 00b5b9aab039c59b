// Package registry knows the engines by name.
package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/argocd"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/engine/fluxmodel"
	"github.com/seatrial/seatrial/harness/internal/engine/helm3"
	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// Engines that the harness treats apart.
const (
	Flux      = "flux"
	FluxModel = "flux-model"
	ArgoCD    = "argocd"
	// Helm installs what a release needs beside it.
	Helm = "helm3"
	// Control is the run that shows whether a post hook cures a chart's pods.
	Control = "helm3+nowait"
)

// Definitions lists every engine, in the order of a report's columns.
func Definitions() []engine.Definition {
	return []engine.Definition{helm3.Definition(), helm4.Definition(), flux.Definition(), fluxmodel.Definition(), argocd.Definition()}
}

// Usual is the engines of a scenario that lists none.
func Usual() []string { return []string{"helm3", "helm4", Flux, ArgoCD} }

// Find gives the engine of a name such as "flux+legacy", or says what is wrong with the name.
func Find(name string) (engine.Definition, error) {
	base, options := engine.Split(name)
	var bases []string
	for _, definition := range Definitions() {
		if definition.Name == base {
			return definition, checkOptions(definition, options)
		}
		bases = append(bases, definition.Name)
	}
	return engine.Definition{}, suggest.Unknown("engine", base, bases)
}

func checkOptions(definition engine.Definition, options engine.Options) error {
	for i, option := range options {
		if !definition.Options.Has(option) {
			return suggest.Unknown(definition.Name+" option", option, definition.Options)
		}
		if options[:i].Has(option) {
			return fmt.Errorf("%s option %q is given twice", definition.Name, option)
		}
	}
	for _, pair := range definition.Exclusive {
		if options.Has(pair[0]) && options.Has(pair[1]) {
			return fmt.Errorf("%s options %q and %q exclude each other", definition.Name, pair[0], pair[1])
		}
	}
	return nil
}

// Rebase is a name with another engine and the same options.
func Rebase(name, base string) string {
	_, options := engine.Split(name)
	return strings.Join(append([]string{base}, options...), "+")
}

// WithoutWait is the engine with the option that keeps it from waiting for pods, in the place of any that says how to wait.
func WithoutWait(name string) string {
	const noWait = "nowait"
	definition, _ := Find(name)
	base, options := engine.Split(name)
	options = slices.DeleteFunc(options, func(option string) bool {
		return option == noWait || slices.Contains(definition.Exclusive, [2]string{option, noWait}) || slices.Contains(definition.Exclusive, [2]string{noWait, option})
	})
	return strings.Join(slices.Concat([]string{base}, options, []string{noWait}), "+")
}

// Choice is an engine to run for an entry of a scenario's list.
type Choice struct {
	Listed, Name string
	// MayUseModel marks a flux that nobody asked for by name, for which the model may stand in.
	MayUseModel bool
}

// Choose filters a scenario's list. An engine wanted without options selects its entries with any.
func Choose(listed, wanted []string) []Choice {
	if len(listed) == 0 {
		listed = Usual()
	}
	var chosen []Choice
	for _, entry := range listed {
		base, _ := engine.Split(entry)
		if len(wanted) == 0 {
			chosen = append(chosen, Choice{entry, entry, base == Flux})
			continue
		}
		names := []string{entry}
		if model := Rebase(entry, FluxModel); base == Flux && !slices.Contains(listed, model) {
			names = append(names, model)
		}
		for _, name := range names {
			if base, _ := engine.Split(name); slices.Contains(wanted, name) || slices.Contains(wanted, base) {
				chosen = append(chosen, Choice{Listed: entry, Name: name})
			}
		}
	}
	return chosen
}
