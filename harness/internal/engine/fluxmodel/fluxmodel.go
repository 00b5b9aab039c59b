// Package fluxmodel stands in for helm-controller on machines that can get none.
//
// It acts on the same HelmRelease spec as the flux engine, with the Helm 4 SDK and
// Flux's public libraries. The suites hold it to recordings of the real controller.
package fluxmodel

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
)

const (
	// modelled is the release of helm-controller whose behaviour this follows.
	modelled = "v1.6.2"
	manager  = flux.Manager
)

// Definition is the flux-model engine.
func Definition() engine.Definition {
	definition := flux.Named(engine.FluxModel)
	definition.Build = func(context.Context, engine.Sources) (engine.Constructor, error) {
		traits := engine.Traits{Version: modelled + "+model.helm." + helm4.Version(), Order: lifecycle.HelmOrder()}
		return helmsdk.InProcess(traits, open), nil
	}
	return definition
}

func open(cluster engine.ClusterInfo, target engine.Target) engine.Release {
	return &release{
		Storage:   helmsdk.NewStorage(cluster.Client.Typed, target),
		caller:    helmsdk.Caller{Config: cluster.Client.Config(), Namespace: target.Namespace, Manager: manager},
		target:    target,
		stopDrift: func() error { return nil },
	}
}
