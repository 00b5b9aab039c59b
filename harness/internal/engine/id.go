package engine

import (
	"regexp"
	"slices"
	"strings"
)

// Family is a deployment tool, whatever its version and options.
type Family string

// The families, as users write them.
const (
	Helm3     Family = "helm3"
	Helm4     Family = "helm4"
	Helm      Family = "helm" // the real command, which needs a version
	Flux      Family = "flux"
	FluxModel Family = "flux-model"
	ArgoCD    Family = "argocd"
	Kubectl   Family = "kubectl"
)

// Families lists them in the order of a report's columns.
func Families() []Family { return []Family{Helm3, Helm4, Helm, Flux, FluxModel, ArgoCD, Kubectl} }

// ID is an engine's name, such as flux+legacy, taken apart.
type ID struct {
	Family Family
	// Version is what follows an @, without a leading v. It is empty for the default build.
	Version string
	Options Options
	// Served is the release of a controller that runs for this name, once that is known. It is no part of the name, and has no leading v.
	Served string
}

var leadingV = regexp.MustCompile(`^v(\d)`)

// ParseID accepts any name. The registry says whether there is such an engine.
func ParseID(name string) ID {
	base, options, hasOptions := strings.Cut(name, "+")
	id := ID{Family: Family(base)}
	if family, version, _ := strings.Cut(base, "@"); version != "" {
		id.Family, id.Version = Family(family), leadingV.ReplaceAllString(version, "$1")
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
	id.Family, id.Served = family, ""
	return id
}

// Unversioned is the engine that id is a release of, with the same options: flux for flux@1.4.0, and helm3 for helm@3.12.3.
func (id ID) Unversioned() ID {
	if id.Family == Helm && id.Version != "" {
		if id.Family = Helm4; id.Before("4.0.0") {
			id.Family = Helm3
		}
	}
	id.Version, id.Served = "", ""
	return id
}

// Names lists the ways to refer to the engine: with and without its options, and with and without its version.
func (id ID) Names() []string {
	names := []string{id.String(), id.Base()}
	if id.Version != "" {
		tagged := id
		tagged.Version = id.Tag()
		for _, other := range []ID{tagged, id.Unversioned()} {
			names = append(names, other.String(), other.Base())
		}
	}
	return names
}

// Options are the words after the plus signs of an engine's name.
type Options []string

// Has reports whether the option is set.
func (o Options) Has(option string) bool { return slices.Contains(o, option) }

// String is the options as they follow an engine's name, such as +legacy+nowait.
func (o Options) String() string { return strings.Join(append([]string{""}, o...), "+") }
