// Package stage brings up what runs need, each part once and only when asked for: the cluster, images and engines.
package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/cluster"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/roster"
	"github.com/seatrial/seatrial/harness/internal/run"
)

// Config says which cluster, and which builds of the engines.
type Config struct {
	Kubernetes string
	Images     *images.Store
	LoadImages []string
	// Sources is by engine.
	Sources  map[string]engine.Sources
	Progress progress.Reporter
}

// Stage is one cluster and its engines. It is safe for concurrent use.
type Stage struct {
	config Config

	booted  once[*Site]
	built   onceEach[engine.Constructor]
	engines onceEach[engine.Engine]

	mu sync.Mutex
	// temporary is the cluster, if it was made for this stage and nobody has asked to keep it.
	temporary *cluster.Cluster
}

// Site is a cluster that is up.
type Site struct {
	run.Cluster
	Kind *cluster.Cluster
}

// New starts nothing.
func New(config Config) *Stage { return &Stage{config: config} }

// Cluster gives the kept cluster if there is one, and else makes one: a temporary one, unless keep is set.
func (s *Stage) Cluster(ctx context.Context, keep bool) (*Site, error) {
	return s.booted.do(func() (*Site, error) {
		var actor images.Image
		var kind *cluster.Cluster
		group, starting := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			actor, err = s.config.Images.Actor(starting)
			return err
		})
		group.Go(func() (err error) {
			kind, err = s.boot(starting, keep)
			return err
		})
		if err := group.Wait(); err != nil {
			return nil, err
		}
		if err := kind.Load(ctx, actor); err != nil {
			return nil, err
		}
		for _, image := range s.config.LoadImages {
			if err := kind.LoadUserImage(ctx, image); err != nil {
				return nil, err
			}
		}
		client, err := kube.New(kind.RESTConfig())
		if err != nil {
			return nil, err
		}
		apiVersions, err := client.APIVersions()
		return &Site{run.Cluster{Client: client, Kubernetes: kind.Kubernetes(), APIVersions: apiVersions}, kind}, err
	})
}

func (s *Stage) boot(ctx context.Context, keep bool) (*cluster.Cluster, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.temporary != nil {
		return s.temporary, nil // from an attempt that failed later on
	}
	options := cluster.Options{Kubernetes: s.config.Kubernetes, Images: s.config.Images, Progress: s.config.Progress}
	kept, err := cluster.Kept(ctx, options)
	switch {
	case !errors.Is(err, cluster.ErrNoKept):
		return kept, err
	case keep:
		return cluster.Up(ctx, options)
	}
	s.temporary, err = cluster.Create(ctx, options)
	return s.temporary, err
}

// IsTemporary reports whether Close will delete the cluster.
func (s *Stage) IsTemporary() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.temporary != nil
}

// Build gets an engine's images. It fails with images.ErrUnavailable if this machine can have none.
func (s *Stage) Build(ctx context.Context, name string) (engine.Constructor, error) {
	definition, err := roster.Find(name)
	if err != nil {
		return nil, err
	}
	return s.built.do(definition.Name, func() (engine.Constructor, error) {
		sources := s.config.Sources[definition.Name]
		sources.Images = s.config.Images
		return definition.Build(ctx, sources)
	})
}

// Provide loads those of the named images that are servers which seatrial offers.
func (s *Stage) Provide(ctx context.Context, site *Site, named []string) error {
	group, ctx := errgroup.WithContext(ctx)
	for ref, obtain := range s.config.Images.Servers() {
		if !slices.Contains(named, ref) {
			continue
		}
		group.Go(func() error {
			image, err := obtain(ctx)
			if err != nil {
				return err
			}
			return site.Kind.Load(ctx, image)
		})
	}
	return group.Wait()
}

// Engine gives an engine that has been set up on the cluster.
func (s *Stage) Engine(ctx context.Context, site *Site, name string) (engine.Engine, error) {
	base, _ := engine.Split(name)
	return s.engines.do(base, func() (engine.Engine, error) {
		construct, err := s.Build(ctx, base)
		if err != nil {
			return nil, err
		}
		made := construct(engine.Site{
			Client: site.Client, Kubernetes: site.Kubernetes, Load: site.Kind.Load,
			ProxyEnv: site.Kind.ProxyEnv(), ExtraCAs: site.Kind.ExtraCAs(),
		})
		if !made.Traits().InCluster {
			return made, nil
		}
		if err := s.config.Progress.Do("start "+base, func() error { return made.SetUp(ctx) }); err != nil {
			return nil, fmt.Errorf("starting %s: %w", base, err)
		}
		return made, nil
	})
}

// Close deletes the cluster, if it is temporary.
func (s *Stage) Close(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	temporary := s.temporary
	if s.temporary = nil; temporary == nil {
		return nil
	}
	return temporary.Delete(ctx)
}
