package env

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/helmbin"
)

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

func (e *Environment) buildHelm(ctx context.Context, definition engine.Definition, id engine.ID) (engine.Constructor, error) {
	binary, err := e.helm.Get(ctx, id.Version)
	if err != nil {
		return nil, err
	}
	return definition.Build(ctx, engine.Sources{Version: id.Tag(), Binary: binary})
}
