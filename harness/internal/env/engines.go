package env

import (
	"context"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
	"github.com/seatrial/seatrial/harness/internal/env/helmbin"
)

// Build gets an engine's images. It fails with images.ErrUnavailable if this machine can have none.
func (e *Environment) Build(ctx context.Context, id engine.ID) (engine.Constructor, error) {
	definition, err := registry.Find(id)
	if err != nil {
		return nil, err
	}
	return e.built.Do(ctx, id.Base(), func() (engine.Constructor, error) {
		if definition.Controller != nil {
			return e.buildController(ctx, definition, id)
		}
		var sources engine.Sources
		if id.Family == engine.Helm {
			sources.Version = id.Tag()
			if sources.Binary, err = e.helm.Get(ctx, id.Version); err != nil {
				return nil, err
			}
		}
		return definition.Build(ctx, sources)
	})
}

// Engine gives an engine that has been set up on the cluster.
func (e *Environment) Engine(ctx context.Context, c *Cluster, id engine.ID) (engine.Engine, error) {
	base := id.Base()
	return e.engines.Do(ctx, base, func() (engine.Engine, error) {
		made, err := e.makeEngine(ctx, c, id)
		if err != nil || !made.Traits().InCluster {
			return made, err
		}
		if err := e.progress.Reporter().Do("start "+base, func() error { return made.SetUp(ctx) }); err != nil {
			return nil, fmt.Errorf("starting %s: %w", base, err)
		}
		return made, nil
	})
}

func (e *Environment) makeEngine(ctx context.Context, c *Cluster, id engine.ID) (engine.Engine, error) {
	if definition, _ := registry.Find(id); c.Existing && definition.Adopt != nil {
		if adopted, err := e.adopt(ctx, c, id); adopted != nil || err != nil {
			return adopted, err
		}
		if err := e.canInstall(ctx, c, definition); err != nil {
			return nil, err
		}
	}
	construct, err := e.Build(ctx, id)
	if err != nil {
		return nil, err
	}
	return construct(c.forEngines), nil
}

// Admission gives seatrial's own webhook, started.
func (e *Environment) Admission(ctx context.Context, c *Cluster) (*admission.Webhook, error) {
	return e.admission.Do(ctx, func() (webhook *admission.Webhook, err error) {
		err = e.progress.Reporter().Do("start the admission webhook", func() (err error) {
			webhook, err = admission.Start(ctx, c.forEngines)
			return err
		})
		return webhook, err
	})
}

// HelmReleases lists the releases of the helm command that this machine can have, oldest first, as in 3.19.0.
func (e *Environment) HelmReleases(ctx context.Context) ([]string, error) {
	return e.helm.Releases(ctx)
}

func (e *Environment) openHelmStore() (err error) {
	options := helmbin.Options{Binaries: e.options.HelmBinaries, Offline: e.options.Offline, Progress: e.progress.Reporter()}
	if e.images != nil {
		options.Transport = e.images.Transport()
	}
	e.helm, err = helmbin.NewStore(options)
	return err
}
