package images

import (
	"context"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/seatrial/seatrial/harness/internal/cache"
)

// HelmController returns Flux's helm-controller: the given binary wrapped in an image, or else upstream's
// image of that version ("" is the default). Offline and with no binary, the error is ErrUnavailable.
func (s *Store) HelmController(ctx context.Context, version, binary string) (Image, error) {
	if binary != "" {
		return s.wrapHelmController(ctx, binary)
	}
	version, err := releaseTag("helm-controller", version, DefaultHelmController)
	if err != nil {
		return Image{}, err
	}
	upstream := "ghcr.io/fluxcd/helm-controller:" + version
	return s.pullOr(ctx, upstream, upstream, func() (Image, error) {
		return Image{}, fmt.Errorf("%w: helm-controller cannot be assembled offline; give --flux-binary or a --registry-mirror", ErrUnavailable)
	})
}

func (s *Store) wrapHelmController(ctx context.Context, binary string) (Image, error) {
	digest, err := inspectBinary(binary)
	if err != nil {
		return Image{}, fmt.Errorf("the helm-controller binary: %w", err)
	}
	return s.image(ctx, recipe{
		// Another build has another name, so that a kept cluster rolls the controller.
		ref:  localRegistry + "helm-controller:" + cache.Key(digest),
		task: "wrap the helm-controller binary in an image",
		build: func(scratch string) (v1.Image, error) {
			const program = "usr/local/bin/helm-controller"
			config := v1.Config{Entrypoint: []string{"/" + program}, User: "65534:65534"}
			return assemble(ctx, scratch, config, func(l *layer) { l.copy(program, binary) })
		},
	})
}
