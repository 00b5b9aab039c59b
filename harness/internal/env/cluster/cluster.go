// Package cluster boots kind clusters, blocks their egress, and keeps one between runs.
// It never reads or writes the user's kubeconfig, and touches no cluster that it did not make.
package cluster

import (
	"context"
	"fmt"
	"os"
	"slices"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/lease"
	"github.com/seatrial/seatrial/harness/internal/progress"
)

// The address ranges of every cluster.
const (
	podRange     = "10.244.0.0/16"
	serviceRange = "10.96.0.0/16"
)

// Options describe the cluster that is wanted.
type Options struct {
	// Kubernetes is a minor, as in "1.34". If it is unset, a new cluster has the default, and a kept one may have any.
	Kubernetes string
	// Shape, if it is unset, is one node for a new cluster, and any for a kept one.
	Shape Shape
	// Images gives a new cluster its node image, mirrors and extra CAs, and decides whether it is offline.
	// Only Create and Up need it.
	Images *images.Store
	// Preload, if it is set, gives an image that a new cluster loads while it waits for DNS.
	Preload  func() (images.Image, error)
	Progress progress.Reporter
}

// Cluster is a running cluster. It is safe for concurrent use.
type Cluster struct {
	name     string
	home     cache.Dir // holds the kubeconfig and the record
	record   record
	config   *rest.Config
	client   kubernetes.Interface
	progress progress.Reporter
	// lease marks a temporary cluster as this process's.
	lease *lease.Lease[string]
}

func named(name string, reporter progress.Reporter) (*Cluster, error) {
	clusters, err := cache.User("clusters")
	if err != nil {
		return nil, err
	}
	return &Cluster{name: name, home: cache.Dir(clusters.Path(name)), progress: reporter}, nil
}

// Name is the cluster's name in kind.
func (c *Cluster) Name() string { return c.name }

// Runtime is "docker" or "podman".
func (c *Cluster) Runtime() string { return string(c.record.Runtime) }

// Kubernetes is the release, as in "v1.34.3".
func (c *Cluster) Kubernetes() string { return c.record.Kubernetes }

// Offline tells whether the cluster was made with no registry at hand. Then no pod can reach beyond the node.
func (c *Cluster) Offline() bool { return c.record.Offline }

// ExtraCAs returns the extra authorities that the node trusts, as PEM, or nil.
func (c *Cluster) ExtraCAs() []byte { return slices.Clone(c.record.ExtraCAs) }

// KubeconfigPath is a file of this cluster's own, which only its owner can read.
func (c *Cluster) KubeconfigPath() string { return c.home.Path("kubeconfig") }

// RESTConfig returns an administrator's client settings, which the caller may change.
func (c *Cluster) RESTConfig() *rest.Config { return rest.CopyConfig(c.config) }

// Nodes is the number of nodes.
func (c *Cluster) Nodes() int { return c.record.Workers + 1 }

// Sysctl reads a setting of the kernel that the nodes run on.
func (c *Cluster) Sysctl(ctx context.Context, name string) (string, error) {
	return c.onNode(`sysctl -n "$1"`, name).Output(ctx)
}

// node is the name of the control plane's node, and of its container.
func (c *Cluster) node() string { return c.name + "-control-plane" }

// onNode describes a run of a bash script on that node. The script sees args as $1, $2 and so on.
func (c *Cluster) onNode(script string, args ...string) command.Command {
	return c.record.Runtime.Shell(c.node(), script, args...)
}

func (c *Cluster) connectThroughFile() error {
	kubeconfig, err := os.ReadFile(c.KubeconfigPath())
	if err == nil {
		err = c.connect(kubeconfig)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", c.KubeconfigPath(), err)
	}
	return nil
}

// connectThroughKind needs no file, which is the last thing that kind makes.
func (c *Cluster) connectThroughKind(context.Context) error {
	kubeconfig, err := c.record.Runtime.Kind().KubeConfig(c.name, false)
	if err != nil {
		return err
	}
	return c.connect([]byte(kubeconfig))
}

func (c *Cluster) connect(kubeconfig []byte) (err error) {
	if c.config, err = clientcmd.RESTConfigFromKubeConfig(kubeconfig); err != nil {
		return err
	}
	// The API server is ours alone, so a client-side limit would only slow things down.
	c.config.QPS = -1
	c.client, err = kubernetes.NewForConfig(c.config)
	return err
}
