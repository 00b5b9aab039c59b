//go:build e2e

package cluster

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/progress"
)

// These settings are fixed when a node starts, so this test has a cluster of its own.
func TestSettingsReachEveryNodeAndDeleteLeavesNothing(t *testing.T) {
	g := NewWithT(t)
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})
	g.Expect(os.WriteFile(ca, authority, 0o600)).To(Succeed())
	opts := options(g, images.Options{ExtraCAs: []string{ca}, RegistryMirrors: []string{"mirrored.test=http://127.0.0.1:2/prefix"}})

	// The image is fetched before a proxy that leads nowhere is set.
	g.Expect(opts.Images.Node(interrupted, opts.Kubernetes)).Error().NotTo(HaveOccurred())
	clearProxy(t)
	t.Setenv("HTTPS_PROXY", "http://127.0.0.1:3")
	opts.Shape.Nodes = 2
	c, err := Create(interrupted, opts)
	g.Expect(err).NotTo(HaveOccurred())
	defer func() {
		g.Expect(c.Delete(interrupted)).To(Succeed())
		expectGone(t, c)
	}()

	kubeconfig, err := os.Stat(c.KubeconfigPath())
	g.Expect(kubeconfig, err).To(HaveField("Mode()", os.FileMode(0o600)))
	g.Expect(c.record.Runtime.Command("port", c.node()).Output(interrupted)).To(MatchRegexp(`^6443/tcp -> 127\.0\.0\.1:\d+$`))
	g.Expect(c.ExtraCAs()).To(Equal(authority))
	g.Expect(c.onNode("cat /etc/ssl/certs/ca-certificates.crt").Output(interrupted)).
		To(ContainSubstring(strings.TrimSpace(string(authority))))
	g.Expect(c.onNode(`tr '\0' '\n' <"/proc/$(pgrep --exact containerd)/environ"`).Output(interrupted)).
		To(And(ContainSubstring("HTTPS_PROXY=http://127.0.0.1:3"), MatchRegexp("NO_PROXY=.*"+serviceRange+","+podRange)))
	g.Expect(c.checkEgressRules(interrupted)).To(Succeed())
	actor, err := opts.Images.Actor(interrupted)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Load(interrupted, actor)).To(Succeed())
	g.Expect(c.client.CoreV1().Nodes().List(interrupted, metav1.ListOptions{})).To(HaveField("Items", And(HaveLen(2), HaveEach(HaveField("Spec.Taints", BeEmpty())))))
	g.Expect(c.client.CoreV1().Pods(metav1.NamespaceSystem).List(interrupted, metav1.ListOptions{LabelSelector: "k8s-app=" + kubeProxy})).
		To(HaveField("Items", And(HaveLen(2), HaveEach(HaveField("Status.QOSClass", corev1.PodQOSBurstable)))))
	for _, node := range c.nodes() {
		g.Expect(runPodOn(t, c, node, "mirrored.test/app:v1")).To(ContainSubstring("http://127.0.0.1:2/v2/prefix/app/manifests/v1"))
		// From one of the nodes, the look-up crosses to a pod on the other.
		g.Expect(runPodOn(t, c, node, actor.Ref, "dial", "kubernetes.default.svc:443")).To(HavePrefix("connected"))
	}
	if c.Offline() {
		g.Expect(runPod(t, c, "unmirrored.test/app:v1")).To(ContainSubstring("this-cluster-is-offline"))
	}
}

func TestCancelledBootLeavesNothing(t *testing.T) {
	g := NewWithT(t)
	ctx, cancel := context.WithCancel(interrupted)
	defer cancel()
	const patience = 2 * time.Second
	var began time.Time
	c, err := named("seatrial-"+strings.ToLower(rand.Text()[:8]), func(update progress.Update) {
		if strings.HasPrefix(update.Task, "boot") && !update.Ended {
			began = time.Now()
			time.AfterFunc(patience, cancel)
		}
	})
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(c.create(ctx, options(g, images.Options{}))).To(MatchError(context.Canceled))
	g.Expect(time.Since(began)).To(BeNumerically("<", patience+20*time.Second))
	expectGone(t, c)
}

func expectGone(t *testing.T, c *Cluster) {
	g := NewWithT(t)
	g.Expect(c.containers(t.Context())).To(BeEmpty())
	g.Expect(c.record.Runtime.Command("volume", "ls", "--format", "{{.Labels}}").Output(t.Context())).NotTo(ContainSubstring(c.name))
	g.Expect(string(c.home)).NotTo(BeAnExistingFile())
}
