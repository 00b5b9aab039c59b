package env

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// builds are what the user has said of one engine's controller. Its versions have no leading v.
type builds struct {
	*engine.Controller
	// tested is the default, and asked what the user has put in its place.
	tested, asked string
	binaries      []string
	// fallback, if there is one, serves the plain name where tested cannot be had.
	fallback string
}

func (e *Environment) buildsOf(definition engine.Definition) builds {
	tested, fallback, asked, binaries := images.DefaultHelmController, "", e.options.FluxVersion, e.options.FluxBinary
	if definition.Family == engine.ArgoCD {
		tested, fallback, asked, binaries = images.DefaultArgoCD, images.FallbackArgoCD, e.options.ArgoCDVersion, e.options.ArgoCDBinary
	}
	return builds{
		Controller: definition.Controller, binaries: splitPaths(binaries),
		tested: strings.TrimPrefix(tested, "v"), fallback: strings.TrimPrefix(fallback, "v"), asked: strings.TrimPrefix(asked, "v"),
	}
}

// splitPaths reads a list as PATH is written, unless all of it names one file.
func splitPaths(list string) []string {
	if _, err := os.Stat(list); err == nil {
		return []string{list}
	}
	return filepath.SplitList(list)
}

func (e *Environment) buildController(ctx context.Context, definition engine.Definition, id engine.ID) (engine.Constructor, error) {
	given := e.buildsOf(definition)
	for _, binary := range given.binaries {
		if _, err := os.Stat(binary); err != nil {
			return nil, fmt.Errorf("--%s-binary: %w", id.Family, err)
		}
	}
	if id.Served == "" {
		id, _ = e.Serving(ctx, id)
	}
	sources := given.sources(cmp.Or(id.Served, id.Version))
	sources.Images = e.images
	construct, err := definition.Build(ctx, sources)
	if errors.Is(err, images.ErrUnavailable) && sources.Binary == "" {
		for _, binary := range given.binaries {
			err = fmt.Errorf("%w; %s is %s, not %s", err, binary, cmp.Or(given.VersionOf(binary), "of no known version"), sources.Version[1:])
		}
	}
	return construct, err
}

// sources gives the build for the version in an engine's name, or for a name with none. One version always has one build.
func (b builds) sources(version string) engine.Sources {
	plain, binaryOf := cmp.Or(b.asked, b.tested), map[string]string{}
	var atHand []string
	for _, binary := range slices.Backward(b.binaries) {
		own := b.VersionOf(binary)
		if b.Release(own) == "" {
			own = plain
		}
		atHand, binaryOf[own] = append(atHand, own), cmp.Or(binaryOf[own], binary)
	}
	// A binary replaces the build of the plain name, whichever release it is.
	if len(atHand) > 0 && binaryOf[plain] == "" {
		plain = cmp.Or(b.asked, atHand[0])
		binaryOf[plain] = binaryOf[atHand[0]]
	}
	release := plain
	if version != "" && version != plain {
		release = b.Release(version, append(atHand, plain, b.tested, b.fallback)...)
	}
	sources := engine.Sources{Version: "v" + release, Binary: binaryOf[release]}
	// A release's place does not depend on what else can be had, so that runs which share a cluster never replace each other's.
	if release != cmp.Or(b.fallback, b.tested) {
		sources.Instance = strings.ToLower(strings.ReplaceAll(sources.Version, ".", "-"))
	}
	return sources
}
