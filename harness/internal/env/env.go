// Package env brings up what runs need, each part once and only when asked for: the cluster, images and engines.
package env

import (
	"context"
	"errors"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
	"github.com/seatrial/seatrial/harness/internal/env/cluster"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
)

// Options is harness.Options, which says what each field means.
type Options struct {
	Kubernetes      string
	Nodes           int
	KindConfig      string
	Offline         bool
	LoadImages      []string
	RegistryMirrors []string
	ExtraCAs        []string

	Kubeconfig         string
	Context            string
	AllowClusterScoped bool
	InstallControllers bool
	ActorRepository    string

	FluxVersion   string
	FluxBinary    string
	ArgoCDVersion string
	ArgoCDBinary  string

	Progress io.Writer
}

// Stage is one cluster and its engines. It is safe for concurrent use.
type Stage struct {
	Progress *report.Progress
	options  Options
	images   *images.Store

	booted    once[*Site]
	built     onceEach[engine.Constructor]
	engines   onceEach[engine.Engine]
	admission once[*admission.Webhook]

	mu sync.Mutex
	// temporary is the cluster, if it was made for this stage and nobody has asked to keep it.
	temporary *cluster.Cluster
	// visited is the user's cluster, if that was asked for.
	visited *Site
}

// Site is a cluster that is up.
type Site struct {
	run.Cluster
	// Kind is nil for a cluster that is the user's.
	Kind *cluster.Cluster
	// Kubeconfig is the path of a file that reaches it.
	Kubeconfig string

	forEngines engine.Site
}

// New checks the options, and starts nothing.
func New(options Options) (*Stage, error) {
	s := &Stage{options: options, Progress: report.NewProgress(options.Progress)}
	_, releaseErr := images.KubernetesRelease(options.Kubernetes)
	var storeErr error
	s.images, storeErr = images.NewStore(images.Options{
		Offline: options.Offline, RegistryMirrors: options.RegistryMirrors, ExtraCAs: options.ExtraCAs, Progress: s.Progress.Task,
	})
	return s, errors.Join(releaseErr, storeErr, s.clusterOptions().Shape.Check(), options.checkExisting())
}

func (s *Stage) clusterOptions() cluster.Options {
	return cluster.Options{
		Kubernetes: s.options.Kubernetes, Shape: cluster.Shape{Nodes: s.options.Nodes, KindConfig: s.options.KindConfig},
		Images: s.images, Progress: s.Progress.Task,
	}
}

// Kubernetes is the version that runs will meet. It starts no cluster.
func (s *Stage) Kubernetes(ctx context.Context) (string, error) {
	if !s.IsExisting() {
		return cluster.Release(s.clusterOptions())
	}
	site, err := s.Cluster(ctx, false)
	if err != nil {
		return "", err
	}
	return site.Kubernetes, nil
}

// Cluster gives the user's if one was named, else the kept one if there is one, and else makes one: a temporary one, unless keep is set.
func (s *Stage) Cluster(ctx context.Context, keep bool) (*Site, error) {
	return s.booted.do(func() (*Site, error) {
		if s.IsExisting() {
			return s.visit(ctx)
		}
		return s.start(ctx, keep)
	})
}

func (s *Stage) start(ctx context.Context, keep bool) (*Site, error) {
	var actor images.Image
	var kind *cluster.Cluster
	group, starting := errgroup.WithContext(ctx)
	options := s.clusterOptions()
	options.Preload = sync.OnceValues(func() (images.Image, error) { return s.images.Actor(starting) })
	group.Go(func() (err error) {
		actor, err = options.Preload()
		return err
	})
	group.Go(func() (err error) {
		kind, err = s.boot(starting, options, keep)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := kind.Load(ctx, actor); err != nil {
		return nil, err
	}
	for _, image := range s.options.LoadImages {
		if err := kind.LoadUserImage(ctx, image); err != nil {
			return nil, err
		}
	}
	site, err := describe(ctx, kind.RESTConfig(), engine.Site{Load: kind.Load, Home: home, Actor: actor, ProxyEnv: kind.ProxyEnv(), ExtraCAs: kind.ExtraCAs()})
	if err != nil {
		return nil, err
	}
	site.Kind, site.Kubeconfig = kind, kind.KubeconfigPath()
	site.Room, err = room(ctx, site.Client)
	return site, err
}

func (s *Stage) boot(ctx context.Context, options cluster.Options, keep bool) (*cluster.Cluster, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.temporary != nil {
		return s.temporary, nil // from an attempt that failed later on
	}
	if err := cluster.Reclaim(ctx, s.Progress.Task); err != nil {
		s.Progress.Say("the cluster of a process that was killed is still there: " + err.Error())
	}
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

// Keep leaves seatrial's own pods on the user's cluster, since a run that is kept there needs them.
func (s *Stage) Keep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.visited != nil {
		s.Progress.Say("namespace " + s.visited.forEngines.Home + " stays with the kept runs, if they needed it")
	}
	s.visited = nil
}

// IsTemporary reports whether Close will delete the cluster.
func (s *Stage) IsTemporary() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.temporary != nil
}

// Close deletes a temporary cluster, or on the user's the namespace of seatrial's own pods.
func (s *Stage) Close(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	temporary, visited := s.temporary, s.visited
	switch s.temporary, s.visited = nil, nil; {
	case temporary != nil:
		return temporary.Delete(ctx)
	case visited != nil:
		return kube.IgnoreNotFound(visited.Client.Typed.CoreV1().Namespaces().Delete(ctx, visited.forEngines.Home, metav1.DeleteOptions{}))
	}
	return nil
}
