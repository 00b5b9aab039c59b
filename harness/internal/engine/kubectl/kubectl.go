// Package kubectl deploys as helm template | kubectl apply does.
package kubectl

import (
	"context"
	"errors"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/engine"
)

// serverSide is the option that adds --server-side.
const serverSide = "ssa"

// Definition is the kubectl engine.
func Definition() engine.Definition {
	return engine.Definition{
		Family: engine.Kubectl, Options: engine.Options{serverSide}, Semantics: Semantics,
		Build: func(context.Context, engine.Sources) (engine.Constructor, error) { return nil, errors.ErrUnsupported },
	}
}

func order() manifest.Order { return manifest.Order{IgnoresHooks: true, WithoutLookup: true} }

// Semantics is what helm template and kubectl apply do with a chart.
func Semantics(id engine.ID) manifest.Semantics {
	onServer := id.Options.Has(serverSide)
	return manifest.Semantics{
		Order: order(), AlwaysInstalls: true, ServerSideApply: onServer, KeepsLastApplied: !onServer, CRDs: manifest.ReplaceCRDs,
	}
}
