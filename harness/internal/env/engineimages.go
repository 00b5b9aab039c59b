package env

import (
	"context"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/cluster"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// engineImages offers the image store to engines, which do not import it.
type engineImages struct{ *images.Store }

func (e engineImages) HelmController(ctx context.Context, version, binary string) (engine.Image, error) {
	image, err := e.Store.HelmController(ctx, version, binary)
	return forEngine(image), err
}

func (e engineImages) ArgoCD(ctx context.Context, version, binary string) (engine.Image, error) {
	image, err := e.Store.ArgoCD(ctx, version, binary)
	return forEngine(image), err
}

func (e engineImages) Redis(ctx context.Context, upstreamRef string) (engine.Image, error) {
	image, err := e.Store.Redis(ctx, upstreamRef)
	return forEngine(image), err
}

func forEngine(image images.Image) engine.Image {
	return engine.Image{Ref: image.Ref, ID: image.ID, Archive: image.Archive}
}

func loader(kind *cluster.Cluster) func(context.Context, engine.Image) error {
	return func(ctx context.Context, image engine.Image) error {
		return kind.Load(ctx, images.Image{Ref: image.Ref, ID: image.ID, Archive: image.Archive})
	}
}
