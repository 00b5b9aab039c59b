package env

import (
	"cmp"
	"context"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

// Build gets an engine's images. It fails with images.ErrUnavailable if this machine can have none.
func (s *Stage) Build(ctx context.Context, name string) (engine.Constructor, error) {
	definition, err := registry.Find(name)
	if err != nil {
		return nil, err
	}
	return s.built.do(definition.Name, func() (engine.Constructor, error) {
		sources := map[string]engine.Sources{
			registry.Flux:   {Version: cmp.Or(s.options.FluxVersion, images.DefaultHelmController), Binary: s.options.FluxBinary},
			registry.ArgoCD: {Version: cmp.Or(s.options.ArgoCDVersion, images.DefaultArgoCD), Binary: s.options.ArgoCDBinary},
		}[definition.Name]
		sources.Images = s.images
		return definition.Build(ctx, sources)
	})
}

// Engine gives an engine that has been set up on the cluster.
func (s *Stage) Engine(ctx context.Context, site *Site, name string) (engine.Engine, error) {
	base, _ := engine.Split(name)
	return s.engines.do(base, func() (engine.Engine, error) {
		made, err := s.makeEngine(ctx, site, base)
		if err != nil || !made.Traits().InCluster {
			return made, err
		}
		if err := s.Progress.Reporter().Do("start "+base, func() error { return made.SetUp(ctx) }); err != nil {
			return nil, fmt.Errorf("starting %s: %w", base, err)
		}
		return made, nil
	})
}

func (s *Stage) makeEngine(ctx context.Context, site *Site, name string) (engine.Engine, error) {
	if definition, _ := registry.Find(name); site.Existing && definition.Adopt != nil {
		if adopted, err := s.adopt(ctx, site, definition); adopted != nil || err != nil {
			return adopted, err
		}
	}
	construct, err := s.Build(ctx, name)
	if err != nil {
		return nil, err
	}
	return construct(site.forEngines), nil
}

// Admission gives seatrial's own webhook, started.
func (s *Stage) Admission(ctx context.Context, site *Site) (*admission.Webhook, error) {
	return s.admission.do(func() (webhook *admission.Webhook, err error) {
		err = s.Progress.Reporter().Do("start the admission webhook", func() (err error) {
			webhook, err = admission.Start(ctx, site.forEngines)
			return err
		})
		return webhook, err
	})
}
