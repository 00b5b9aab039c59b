package helmcmd

import (
	"context"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
)

type proxied struct {
	server    *kubetest.Server
	transport *helmsdk.RevocableTransport
	// config is the command's.
	config   *rest.Config
	endWaits func()
}

func newProxied(t *testing.T) proxied {
	g, p := NewWithT(t), proxied{server: kubetest.Serve(t, "ns"), transport: helmsdk.NewRevocableTransport(helmsdk.Manager)}
	getter, err := helmsdk.NewGetter(p.server.Config(), "ns", p.transport)
	g.Expect(err).NotTo(HaveOccurred())
	call := helmsdk.Call{Getter: getter, Work: p.transport.Context()}
	call.Waits, p.endWaits = context.WithCancel(t.Context())
	started, err := startProxy(call, &waitEnder{call: call})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(started.close)
	p.config, err = clientcmd.NewDefaultClientConfig(started.kubeconfig, nil).ClientConfig()
	g.Expect(err).NotTo(HaveOccurred())
	p.config.ContentType = "application/json"
	return p
}

func TestTheProxyNeedsItsTokenAndKeepsWarnings(t *testing.T) {
	g, p := NewWithT(t), newProxied(t)
	list := func(config *rest.Config) error {
		_, err := kubernetes.NewForConfigOrDie(config).CoreV1().Pods("ns").List(t.Context(), metav1.ListOptions{})
		return err
	}
	g.Expect(list(rest.AnonymousClientConfig(p.config))).To(MatchError(apierrors.IsUnauthorized, "IsUnauthorized"))
	g.Expect(p.server.TakeRequests()).To(BeEmpty())

	p.server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Add("Warning", `299 - "deprecated"`)
		return false
	})
	g.Expect(list(p.config)).To(Succeed())
	g.Expect(p.transport.Warnings()).To(ConsistOf("deprecated"))
}

func TestEndedWaitsFailWhileHelmCanStillCleanUp(t *testing.T) {
	g, p, ctx := NewWithT(t), newProxied(t), t.Context()
	client, hook := kubernetes.NewForConfigOrDie(p.config), metav1.ListOptions{FieldSelector: "metadata.name=migrate"}
	jobs, configMaps := client.BatchV1().Jobs("ns"), client.CoreV1().ConfigMaps("ns")
	settings, err := configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}}, metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	open, err := jobs.Watch(ctx, hook)
	g.Expect(err).NotTo(HaveOccurred())

	p.endWaits()
	g.Eventually(open.ResultChan(), "10s").Should(BeClosed())
	again, err := jobs.Watch(ctx, hook)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect((<-again.ResultChan()).Object).To(HaveField("Status.Conditions", ConsistOf(HaveField("Type", batchv1.JobFailed))))
	read := func() error {
		_, err := configMaps.Get(ctx, settings.Name, metav1.GetOptions{})
		return err
	}
	g.Expect(read()).To(MatchError(apierrors.IsForbidden, "IsForbidden"))

	g.Expect(client.CoreV1().Secrets("ns").List(ctx, metav1.ListOptions{LabelSelector: "name=app,owner=helm"})).NotTo(BeNil())
	g.Expect(configMaps.Delete(ctx, settings.Name, metav1.DeleteOptions{})).To(Succeed())
	g.Expect(read()).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
}
