// Package kubectl deploys as helm template | kubectl apply does, with Helm 3's SDK and kubectl's own library.
package kubectl

import (
	"context"
	"strings"

	"k8s.io/kubectl/pkg/cmd/apply"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// serverSide is the option that adds --server-side.
const serverSide = "ssa"

// Version is that of the kubectl command which the library is a part of.
func Version() string {
	return strings.Replace(engine.ModuleVersion("k8s.io/kubectl", apply.NewApplyFlags), "v0.", "v1.", 1)
}

// Definition is the kubectl engine.
func Definition() engine.Definition {
	return engine.Definition{
		Family: engine.Kubectl, Options: engine.Options{serverSide}, Semantics: Semantics,
		Build: func(context.Context, engine.Sources) (engine.Constructor, error) {
			return helmsdk.InProcess(engine.Traits{Version: Version(), Order: order()}, open), nil
		},
	}
}

func order() lifecycle.Order { return lifecycle.Order{IgnoresHooks: true, WithoutLookup: true} }

// Semantics is what helm template and kubectl apply do with a chart.
func Semantics(id engine.ID, _ chart.Release) lifecycle.Semantics {
	onServer := id.Options.Has(serverSide)
	return lifecycle.Semantics{
		Order: order(), AlwaysInstalls: true, ServerSideApply: onServer, KeepsLastApplied: !onServer,
		TakesOwnership: true, CachesKinds: true, CRDs: lifecycle.ReplaceCRDs,
		Manager: manager(onServer), SucceedsLastApplied: true,
	}
}

func open(cluster engine.ClusterInfo, target engine.Target) engine.Release {
	return &release{cluster: cluster, target: target}
}
