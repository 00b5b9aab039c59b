// Package registry knows the engines by name.
package registry

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/argocd"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/engine/fluxmodel"
	"github.com/seatrial/seatrial/harness/internal/engine/helm3"
	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/engine/helmcmd"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/kubectl"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

const noWait = "nowait"

// Definitions lists every engine, in the order of a report's columns.
func Definitions() []engine.Definition {
	return []engine.Definition{
		helm3.Definition(), helm4.Definition(), helmcmd.Definition(),
		flux.Definition(), fluxmodel.Definition(), argocd.Definition(), kubectl.Definition(),
	}
}

var definitions = sync.OnceValue(Definitions)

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
	for _, definition := range definitions() {
		if definition.Family == id.Family {
			return definition, cmp.Or(checkOptions(definition, id.Options), checkVersion(definition, id))
		}
	}
	families := engine.Families()
	if id.Version == "" {
		families = slices.DeleteFunc(families, func(family engine.Family) bool { return family == engine.Helm })
	}
	return engine.Definition{}, suggest.Unknown("engine", string(id.Family), families)
}

func checkVersion(definition engine.Definition, id engine.ID) error {
	switch {
	case id.Version == "" && definition.NeedsVersion:
		return fmt.Errorf(`unknown engine %q: did you mean %q, or a release such as "%[1]s@3.19.0"?`, id.Family, engine.Helm3)
	case id.Version == "":
		return nil
	case id.Family == engine.Helm3 || id.Family == engine.Helm4:
		return fmt.Errorf("%s is the SDK that seatrial links, and takes no version: did you mean %q?", id.Family, id.As(engine.Helm))
	case definition.CheckVersion == nil:
		return fmt.Errorf("engine %q takes no version", id.Family)
	}
	return definition.CheckVersion(id)
}

// Semantics says what an engine does with a chart. The ID must have passed Check.
func Semantics(id engine.ID) lifecycle.Semantics { return SemanticsOf(id, chart.Release{}) }

// SemanticsWith is Semantics for a release that has a HelmRelease's or an Application's own settings.
func SemanticsWith(id engine.ID, settings chart.Settings) lifecycle.Semantics {
	return SemanticsOf(id, chart.Release{Settings: settings})
}

// SemanticsOf is SemanticsWith for the install or the upgrade that a release's Revision stands for. A HelmRelease sets the two apart.
func SemanticsOf(id engine.ID, release chart.Release) lifecycle.Semantics {
	definition, _ := Find(id)
	return definition.Semantics(id, release)
}

// Sees gives the cluster as an engine shows it to the templates of a release.
func Sees(id engine.ID, settings chart.Settings, cluster chart.Capabilities) chart.Capabilities {
	if definition, _ := Find(id); definition.Sees != nil {
		return definition.Sees(settings, cluster)
	}
	return cluster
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
	if !definition.Options.Has(noWait) {
		return id // it never waits
	}
	others := slices.DeleteFunc(slices.Clone(id.Options), func(option string) bool {
		return option == noWait || slices.Contains(definition.Exclusive, [2]string{option, noWait}) || slices.Contains(definition.Exclusive, [2]string{noWait, option})
	})
	id.Options = slices.Concat(others, engine.Options{noWait})
	return id
}

// Renderer renders a release as an engine would, under the release's Settings.
func Renderer(id engine.ID, release chart.Release, cluster render.Cluster) render.Renderer {
	definition, _ := Find(id)
	adjust := func(release chart.Release, objects manifest.Manifest) (manifest.Manifest, error) {
		objects, err := flux.Kustomize(release.Settings, objects)
		if definition.Adjust == nil || err != nil {
			return objects, err
		}
		return definition.Adjust(id, release, objects)
	}
	cluster.Capabilities = Sees(id, release.Settings, cluster.Capabilities)
	return render.New(release.AsRendered(), cluster).As(SemanticsOf(id, release), adjust)
}

// IsAtomic reports whether the engine answers a failed upgrade with a rollback of its own, however that goes.
func IsAtomic(id engine.ID) bool { return id.Options.Has(helmsdk.Atomic) }
