// Package env brings up what runs need, each part once and only when asked for: the cluster, images and engines.
package env

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
	"github.com/seatrial/seatrial/harness/internal/env/cluster"
	"github.com/seatrial/seatrial/harness/internal/env/helmbin"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/env/nodes"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/internal/progress"
)

// Environment is one cluster and its engines. It is safe for concurrent use.
type Environment struct {
	progress progress.Sink
	options  Options
	images   *images.Store
	helm     *helmbin.Store
	// isSpare marks one that never takes the kept cluster.
	isSpare bool

	booted    memo.Once[*Cluster]
	built     memo.OnceEach[engine.Constructor]
	engines   memo.OnceEach[engine.Engine]
	admission memo.Once[*admission.Webhook]
	// ownImages keeps what RequireOwn found.
	ownImages memo.OnceEach[bool]

	mu sync.Mutex
	// temporary is the cluster, if it was made for this environment and nobody has asked to keep it.
	temporary *cluster.Cluster
	// existing is the user's cluster, if that was asked for.
	existing *Cluster
	// kubeconfigCopy is the file that Kubeconfig wrote, if any.
	kubeconfigCopy string
}

// Cluster is a cluster that is up.
type Cluster struct {
	kube.ClusterInfo
	// Leases is the folder in which processes that share the cluster note their runs. It is empty for the user's cluster.
	Leases cache.Dir
	// Kind is nil for a cluster that is the user's.
	Kind *cluster.Cluster
	// Nodes is nil for a cluster that is the user's.
	Nodes nodes.Actor
	// Processors is how many the container runtime has. It is zero for the user's cluster.
	Processors int

	// memory is the runtime's, in bytes.
	memory     int64
	forEngines engine.ClusterInfo
	// kubeconfig is the path of a file whose current context reaches the cluster. If there is none, contextFiles have what to write in one.
	kubeconfig   string
	contextFiles *clientcmd.ClientConfigLoadingRules
}

// New checks the options, and starts nothing. Progress goes to the sink, which the caller makes of options.Progress.
func New(options Options, sink progress.Sink) (*Environment, error) {
	e := &Environment{options: options, progress: sink}
	_, releaseErr := images.KubernetesRelease(options.Kubernetes)
	var storeErr error
	e.images, storeErr = images.NewStore(images.Options{
		Offline: options.Offline, RegistryMirrors: options.RegistryMirrors, ExtraCAs: options.ExtraCAs, Progress: e.progress.Reporter(),
	})
	return e, errors.Join(releaseErr, storeErr, e.openHelmStore(), e.clusterOptions().Shape.Check(), options.checkExisting())
}

func (e *Environment) clusterOptions() cluster.Options {
	return cluster.Options{
		Kubernetes: e.options.Kubernetes, Shape: cluster.Shape{Nodes: e.options.Nodes, KindConfig: e.options.KindConfig},
		Images: e.images, Progress: e.progress.Reporter(),
	}
}

// Kubernetes is the version that runs will meet. It starts no cluster.
func (e *Environment) Kubernetes(ctx context.Context) (string, error) {
	if !e.IsExisting() {
		return cluster.Release(e.clusterOptions())
	}
	c, err := e.Cluster(ctx, false)
	if err != nil {
		return "", err
	}
	return c.Kubernetes, nil
}

// Transport trusts the user's extra authorities. It is nil if there are none.
func (e *Environment) Transport() *http.Transport {
	if len(e.options.ExtraCAs) == 0 {
		return nil
	}
	return e.images.Transport()
}

// Cluster gives the user's if one was named, else the kept one if there is one, and else makes one: a temporary one, unless keep is set.
func (e *Environment) Cluster(ctx context.Context, keep bool) (*Cluster, error) {
	return e.booted.Do(ctx, func() (*Cluster, error) {
		if e.IsExisting() {
			return e.connect(ctx)
		}
		return e.start(ctx, keep)
	})
}

func (e *Environment) start(ctx context.Context, keep bool) (*Cluster, error) {
	var actor images.Image
	var kind *cluster.Cluster
	group, starting := errgroup.WithContext(ctx)
	options := e.clusterOptions()
	options.Preload = sync.OnceValues(func() (images.Image, error) { return e.images.Actor(starting) })
	group.Go(func() (err error) {
		actor, err = options.Preload()
		return err
	})
	group.Go(func() (err error) {
		kind, err = e.boot(starting, options, keep)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := kind.Load(ctx, actor); err != nil {
		return nil, err
	}
	for _, image := range e.options.LoadImages {
		if err := kind.LoadUserImage(ctx, image); err != nil {
			return nil, err
		}
	}
	forEngines := engine.ClusterInfo{Load: kind.Load, Home: home, Actor: actor, ProxyEnv: kind.ProxyEnv(), ExtraCAs: kind.ExtraCAs()}
	c, err := describe(ctx, kind.RESTConfig(), forEngines)
	if err != nil {
		return nil, err
	}
	c.Kind, c.Leases, c.kubeconfig = kind, kind.Folder("runs"), kind.KubeconfigPath()
	c.AuditNode, c.Nodes = kind.AuditNode(), kind.Actor(actor)
	return c, c.measure(ctx)
}

func (e *Environment) boot(ctx context.Context, options cluster.Options, keep bool) (_ *cluster.Cluster, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.temporary == nil && e.isSpare {
		e.temporary, err = cluster.Create(ctx, options)
		return e.temporary, err
	}
	if e.temporary != nil {
		return e.temporary, nil // from an attempt that failed later on
	}
	if err := cluster.Reclaim(ctx, e.progress.Reporter()); err != nil {
		e.progress.Say("the cluster of a process that was killed is still there: " + err.Error())
	}
	kept, err := cluster.Kept(ctx, options)
	switch {
	case errors.Is(err, cluster.ErrStopped), errors.Is(err, cluster.ErrNoKept) && keep:
		return cluster.Up(ctx, options)
	case !errors.Is(err, cluster.ErrNoKept):
		return kept, err
	}
	e.temporary, err = cluster.Create(ctx, options)
	return e.temporary, err
}

// Keep leaves seatrial's own pods on the user's cluster, since a run that is kept there needs them.
func (e *Environment) Keep() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.existing != nil {
		e.progress.Say("namespace " + e.existing.forEngines.Home + " stays with the kept runs, if they needed it")
	}
	e.existing = nil
}

// IsTemporary reports whether Close will delete the cluster.
func (e *Environment) IsTemporary() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.temporary != nil
}

// Close deletes a temporary cluster, or on the user's the namespace of seatrial's own pods. It removes a file that Kubeconfig wrote.
func (e *Environment) Close(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	err := os.RemoveAll(e.kubeconfigCopy) // an empty path is no error
	e.kubeconfigCopy = ""
	return errors.Join(err, e.leaveCluster(ctx))
}

func (e *Environment) leaveCluster(ctx context.Context) error {
	temporary, existing := e.temporary, e.existing
	switch e.temporary, e.existing = nil, nil; {
	case temporary != nil:
		return temporary.Delete(ctx)
	case existing != nil:
		return kube.IgnoreNotFound(existing.Client.Typed.CoreV1().Namespaces().Delete(ctx, existing.forEngines.Home, metav1.DeleteOptions{}))
	}
	return nil
}

// Spare is another environment, whose cluster will be a temporary one of c's version. Its set-up is not reported.
func (e *Environment) Spare(c *Cluster) *Environment {
	options := e.options
	options.Kubernetes = c.Kind.Kubernetes()
	return &Environment{options: options, progress: withoutTasks{e.progress}, images: e.images, helm: e.helm, isSpare: true}
}

type withoutTasks struct{ progress.Sink }

func (withoutTasks) Reporter() progress.Reporter { return nil }

// RoomForClusters is how many clusters like c the runtime's machine can hold. It asks the node, since that machine may be a virtual one.
func (*Environment) RoomForClusters(ctx context.Context, c *Cluster) int {
	// Out of inotify instances, the kubelets and kube-proxies of every cluster fail.
	const memoryEach, inotifyEach = 3 << 30, 128
	setting, _ := c.Kind.Sysctl(ctx, "fs.inotify.max_user_instances")
	instances, _ := strconv.Atoi(setting)
	return min(int(c.memory/memoryEach), instances/inotifyEach) / c.Kind.Nodes()
}
