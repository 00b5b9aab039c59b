// Package chartserver serves charts to controllers from a pod, since pods may have no route to the host.
package chartserver

import (
	"context"
	"crypto/sha256"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Name is that of the server's Deployment and Service.
const Name = "chart-server"

func helper() engine.Helper {
	return engine.Helper{Name: Name, Args: []string{"charts"}, Port: 80, Target: 8080}
}

// Server is the chart server of one cluster. It keeps charts in memory.
type Server struct{ cluster engine.ClusterInfo }

// New touches nothing.
func New(cluster engine.ClusterInfo) *Server { return &Server{cluster} }

// SetUp starts the server, unless it runs already, and waits for it.
func (s *Server) SetUp(ctx context.Context) error { return s.cluster.Start(ctx, helper()) }

// Controllers is the part of engine.Engine that is the same for all engines that get their charts from the server.
type Controllers struct {
	Charts *Server
	Pods   kube.HealthChecker
	// Install is nil for controllers that were there already.
	Install func(context.Context) error
}

// SetUp implements engine.Engine.
func (c Controllers) SetUp(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.Charts.SetUp(ctx) })
	if c.Install != nil {
		group.Go(func() error { return c.Install(ctx) })
	}
	return group.Wait()
}

// Health covers the server too, which loses its charts in a restart.
func (c Controllers) Health(ctx context.Context) (string, error) {
	own, err := c.Charts.cluster.Pod(helper()).Health(ctx)
	if err != nil {
		return "", err
	}
	theirs, err := c.Pods.Health(ctx)
	return own + theirs, err
}

// Published is a chart as controllers reach it.
type Published struct {
	// Repository is the URL of a Helm repository that holds this chart alone.
	Repository string
	// Archive is the chart's URL, and SHA256 its checksum.
	Archive string
	SHA256  string
}

// Publish serves a chart at an address of its own, so that no engine's cache can mistake it for another.
func (s *Server) Publish(ctx context.Context, c *chart.Chart) (Published, error) {
	folder := c.Digest[:20]
	host := Name + "." + s.cluster.Home + ".svc"
	if !s.cluster.Existing {
		host += ".cluster.local." // the whole name spares a search, where the cluster's domain is known
	}
	repository := "http://" + host + "/" + folder
	published := Published{Repository: repository, Archive: repository + "/chart.tgz", SHA256: fmt.Sprintf("%x", sha256.Sum256(c.Archive()))}
	index := fmt.Appendf(nil, "apiVersion: v1\nentries:\n  %[1]q:\n  - {apiVersion: v2, name: %[1]q, version: %q, digest: %q, urls: [%q]}\n",
		c.Name, c.Version, published.SHA256, published.Archive)
	for file, content := range map[string][]byte{"chart.tgz": c.Archive(), "index.yaml": index} {
		put := s.cluster.Client.Typed.CoreV1().RESTClient().Put().Namespace(s.cluster.Home).Resource("services").Name(Name + ":80").SubResource("proxy")
		if err := put.Suffix(folder, file).Body(content).Do(ctx).Error(); err != nil {
			return Published{}, fmt.Errorf("the chart server is down: %w", err)
		}
	}
	return published, nil
}
