package engine

import (
	"slices"
	"strings"
)

// Family is a deployment tool, whatever its version and options.
type Family string

// The families, as users write them.
const (
	Helm3     Family = "helm3"
	Helm4     Family = "helm4"
	Flux      Family = "flux"
	FluxModel Family = "flux-model"
	ArgoCD    Family = "argocd"
)

// Families lists them in the order of a report's columns.
func Families() []Family { return []Family{Helm3, Helm4, Flux, FluxModel, ArgoCD} }

// ID is an engine's name, such as flux+legacy, taken apart.
type ID struct {
	Family Family
	// Version is what follows an @. It is empty for the default build.
	Version string
	Options Options
}

// ParseID accepts any name. The registry says whether there is such an engine.
func ParseID(name string) ID {
	base, options, hasOptions := strings.Cut(name, "+")
	id := ID{Family: Family(base)}
	if family, version, _ := strings.Cut(base, "@"); version != "" {
		id.Family, id.Version = Family(family), version
	}
	if hasOptions {
		id.Options = strings.Split(options, "+")
	}
	return id
}

// Base is the name without its options.
func (id ID) Base() string {
	if id.Version == "" {
		return string(id.Family)
	}
	return string(id.Family) + "@" + id.Version
}

// String is the name as users write it.
func (id ID) String() string { return strings.Join(append([]string{id.Base()}, id.Options...), "+") }

// Equal reports whether both are written alike.
func (id ID) Equal(other ID) bool {
	return id.Family == other.Family && id.Version == other.Version && slices.Equal(id.Options, other.Options)
}

// Selects reports whether asking for id asks for other. An engine without options selects itself with any.
func (id ID) Selects(other ID) bool {
	if len(id.Options) == 0 {
		other.Options = nil
	}
	return id.Equal(other)
}

// As is another family with the same options.
func (id ID) As(family Family) ID {
	id.Family = family
	return id
}

// Options are the words after the plus signs of an engine's name.
type Options []string

// Has reports whether the option is set.
func (o Options) Has(option string) bool { return slices.Contains(o, option) }

// String is the options as they follow an engine's name, such as +legacy+nowait.
func (o Options) String() string { return strings.Join(append([]string{""}, o...), "+") }
