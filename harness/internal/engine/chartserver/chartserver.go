// Package chartserver serves charts to controllers from a pod, since pods may have no route to the host.
package chartserver

import (
	"context"
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Where the server runs.
const (
	Namespace = "seatrial-system"
	Name      = "chart-server"
)

// Server is the chart server of one cluster. It keeps charts in memory.
type Server struct {
	site  engine.Site
	actor images.Image
	pod   kube.Components
}

// New touches nothing.
func New(site engine.Site, actor images.Image) *Server {
	return &Server{site: site, actor: actor, pod: kube.Components{
		Client: site.Client, Namespace: Namespace, Names: []string{Name}, Build: site.Stamp(actor.ID),
	}}
}

// SetUp starts the server, unless it runs already, and waits for it.
func (s *Server) SetUp(ctx context.Context) error {
	if err := s.site.Load(ctx, s.actor); err != nil {
		return err
	}
	labels := map[string]string{kube.NameLabel: Name}
	port := intstr.FromInt32(8080)
	deployment := engine.Deployment(Name, corev1.PodSpec{Containers: []corev1.Container{{
		Name: Name, Image: s.actor.Ref, Args: []string{"charts"},
		ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: port}}},
	}}})
	s.site.Fit(&deployment.Spec.Template, s.pod.Build)
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: Name}, Spec: corev1.ServiceSpec{
		Selector: labels, Ports: []corev1.ServicePort{{Port: 80, TargetPort: port}},
		// The address then works by the time that the pod is ready.
		PublishNotReadyAddresses: true,
	}}
	if err := s.site.Client.Apply(ctx, Namespace, append(s.site.Foundation(Namespace), service, deployment)...); err != nil {
		return err
	}
	return s.pod.Await(ctx)
}

// PulseWith is the pulse of an engine's controllers and of the server, which loses its charts in a restart.
func (s *Server) PulseWith(ctx context.Context, controllers kube.Components) (string, error) {
	own, err := s.pod.Pulse(ctx)
	if err != nil {
		return "", err
	}
	theirs, err := controllers.Pulse(ctx)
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
	repository := fmt.Sprintf("http://%s.%s.svc.cluster.local./%s", Name, Namespace, folder)
	published := Published{Repository: repository, Archive: repository + "/chart.tgz", SHA256: fmt.Sprintf("%x", sha256.Sum256(c.Archive))}
	index := fmt.Appendf(nil, "apiVersion: v1\nentries:\n  %[1]q:\n  - {apiVersion: v2, name: %[1]q, version: %q, digest: %q, urls: [%q]}\n",
		c.Name, c.Version, published.SHA256, published.Archive)
	for file, content := range map[string][]byte{"chart.tgz": c.Archive, "index.yaml": index} {
		put := s.site.Client.Typed.CoreV1().RESTClient().Put().Namespace(Namespace).Resource("services").Name(Name + ":80").SubResource("proxy")
		if err := put.Suffix(folder, file).Body(content).Do(ctx).Error(); err != nil {
			return Published{}, fmt.Errorf("the chart server is down: %w", err)
		}
	}
	return published, nil
}
