package flux

import (
	"debug/buildinfo"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
)

// The releases of helm-controller at which its behaviour changed.
const (
	// usesHelm4 brought server-side apply, the poller and waitStrategy.
	usesHelm4 = "1.5.0"
	// From hooksUnpatched until hooksPatched, post-renderers did not get hooks, as under Helm 3.
	hooksUnpatched, hooksPatched = "1.5.4", "1.6.0"
)

// controllers begin with the first that takes a chart from an ExternalArtifact.
func controllers() engine.Lines {
	return engine.Lines{{Newest: "1.4.5"}, {Newest: "1.5.5", Maintained: true}, {Newest: "1.6.5", Maintained: true}, {Newest: "1.7.3", Maintained: true}}
}

// bundled gives the helm-controller in each release of Flux.
func bundled() map[string]string {
	return map[string]string{
		"2.7.0": "1.4.0", "2.7.1": "1.4.1", "2.7.2": "1.4.2", "2.7.3": "1.4.3", "2.7.4": "1.4.4", "2.7.5": "1.4.5",
		"2.8.0": "1.5.0", "2.8.1": "1.5.1", "2.8.2": "1.5.2", "2.8.3": "1.5.3", "2.8.4": "1.5.3", "2.8.5": "1.5.3",
		"2.8.6": "1.5.4", "2.8.7": "1.5.4", "2.8.8": "1.5.5",
		"2.9.0": "1.6.1", "2.9.1": "1.6.2", "2.9.2": "1.6.2", "2.9.3": "1.6.3", "2.9.4": "1.6.3",
	}
}

// distributions are Flux's own. A later release of one may bundle any helm-controller, so none counts as maintained.
func distributions() engine.Lines {
	return engine.Lines{{Newest: "2.7.5"}, {Newest: "2.8.8"}, {Newest: "2.9.4"}}
}

// controllerOf gives the version of helm-controller that a version of it, or of Flux, stands for. A minor version stays one.
func controllerOf(version string) string {
	release, found := distributions().Resolve(version)
	if !found || bundled()[release] == "" {
		return version
	}
	if controller := bundled()[release]; release != version {
		return controller[:strings.LastIndex(controller, ".")]
	}
	return bundled()[release]
}

func chooseRelease(version string, atHand ...string) string {
	return controllers().Choose(controllerOf(version), atHand...)
}

// versionOf a binary is that of the API module in it, which each release of the controller moves to its own.
func versionOf(binary string) string {
	if info, err := buildinfo.ReadFile(binary); err == nil {
		for _, module := range info.Deps {
			if module.Path == "github.com/fluxcd/helm-controller/api" {
				return strings.TrimPrefix(module.Version, "v")
			}
		}
	}
	return ""
}

// before reports whether the engine is a helm-controller older than the release.
func before(id engine.ID, release string) bool {
	if own := chooseRelease(id.Version); own != "" {
		id.Version = own
	}
	return id.Before(release)
}

func checkVersion(id engine.ID) error {
	switch unknown := chooseRelease(id.Version) == ""; {
	case unknown && strings.HasPrefix(id.Version, "2."):
		return fmt.Errorf("%w; or give the version of its helm-controller", distributions().Unknown(id))
	case unknown:
		return controllers().Unknown(id)
	case id.Options.Has(legacy) && before(id, usesHelm4):
		return fmt.Errorf("%s has no waitStrategy, and always waits as %s+%s does: leave the option out", id.Base(), id.Family, legacy)
	}
	return nil
}
