// Package helmcmd deploys with a release of the real helm command.
package helmcmd

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helm3"
	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// Definition is the engine helm@VERSION.
func Definition() engine.Definition {
	return engine.Definition{
		Family: engine.Helm, Options: helmsdk.Helm4Options(), Exclusive: helmsdk.Exclusive(),
		NeedsVersion: true, CheckVersion: checkVersion, Semantics: semantics, Build: build,
	}
}

func checkVersion(id engine.ID) error {
	if _, err := semver.StrictNewVersion(id.Version); err != nil {
		return fmt.Errorf("engine %q: write the release with all three numbers, as in helm@3.19.0", id.Base())
	}
	if id.Before("3.0.0") || !id.Before("5.0.0") {
		return fmt.Errorf("engine %q: seatrial runs only Helm 3 and Helm 4", id.Base())
	}
	for _, option := range id.Options {
		switch {
		case id.Before(sinceHelm4) && !helmsdk.Helm3Options().Has(option):
			return fmt.Errorf("engine %q: option %q needs Helm 4", id, option)
		case id.Before(sinceWaitForJobs) && option == helmsdk.Jobs:
			return fmt.Errorf("engine %q: option %q needs Helm 3.5 or newer", id, option)
		}
	}
	return nil
}

func semantics(id engine.ID, release chart.Release) lifecycle.Semantics {
	if id.Before(sinceHelm4) {
		return helm3.Semantics(id, release)
	}
	return helm4.Semantics(id, release)
}

// windDown is added to an SDK's: a command learns that its wait has ended only at its next poll, or after a back-off.
const windDown = 15 * time.Second

func build(_ context.Context, sources engine.Sources) (engine.Constructor, error) {
	helm := program{sources.Binary, strings.TrimPrefix(sources.Version, "v")}
	return helmsdk.Constructor(sources.Version, windDown, helm.run), nil
}
