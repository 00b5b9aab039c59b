package kube_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

func holding(objects ...runtime.Object) *kube.Client {
	return kube.FromClients(fake.NewSimpleClientset(objects...), nil, nil, nil)
}

func serverPod(change func(*corev1.Pod)) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: "server-0", Namespace: "ns", UID: "a",
			Labels: map[string]string{kube.NameLabel: "server"}, Annotations: map[string]string{kube.BuildAnnotation: "new"},
		},
		Spec:   corev1.PodSpec{Containers: []corev1.Container{{Image: "server:v1"}}},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Ready: true}}},
	}
	change(pod)
	return pod
}

func asItIs(*corev1.Pod) {}

func waiting(reason string) func(*corev1.Pod) {
	return func(p *corev1.Pod) {
		p.Status.ContainerStatuses[0].State.Waiting = &corev1.ContainerStateWaiting{Reason: reason}
	}
}

func components(change func(*corev1.Pod)) kube.Components {
	return kube.Components{Client: holding(serverPod(change)), Namespace: "ns", Names: []string{"server"}, Build: "new"}
}

func TestAComponentThatIsDownSaysWhy(t *testing.T) {
	for _, test := range []struct {
		change func(*corev1.Pod)
		want   string
	}{
		{func(p *corev1.Pod) { p.Annotations[kube.BuildAnnotation] = "old" }, "has other binaries, proxies or CAs"},
		{func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Now()) }, "has no current pod of it"},
		{func(p *corev1.Pod) { p.Status = corev1.PodStatus{Phase: corev1.PodPending} }, "pod ns/server-0 is Pending"},
		{func(p *corev1.Pod) { p.Status.ContainerStatuses[0].Ready = false }, "is not ready"},
		{waiting("CrashLoopBackOff"), "is waiting: CrashLoopBackOff"},
	} {
		NewWithT(t).Expect(components(test.change).Health(t.Context())).Error().To(MatchError(HaveSuffix(test.want)))
	}
}

func TestHealthChangesWithARestartOrANewPod(t *testing.T) {
	g := NewWithT(t)
	before, err := components(asItIs).Health(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(components(asItIs).Health(t.Context())).To(Equal(before))
	g.Expect(components(func(p *corev1.Pod) { p.UID = "b" }).Health(t.Context())).NotTo(Equal(before))
	g.Expect(components(func(p *corev1.Pod) { p.Status.ContainerStatuses[0].RestartCount++ }).Health(t.Context())).NotTo(Equal(before))
}

func TestAwaitDoesNotWaitForAnImageThatCannotBePulled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, start := NewWithT(t), time.Now()
		g.Expect(components(asItIs).Await(t.Context())).To(Succeed())
		g.Expect(components(waiting("ErrImagePull")).Await(t.Context())).To(MatchError(kube.ErrNoImage))
		g.Expect(time.Since(start)).To(BeZero())
		g.Expect(components(waiting("ContainerCreating")).Await(t.Context())).To(MatchError(MatchRegexp("^after 5m0s: .*ContainerCreating")))
	})
}

func TestAControllerIsFoundByTheFirstSelectorThatMatches(t *testing.T) {
	g := NewWithT(t)
	const selector = kube.NameLabel + "=server"
	g.Expect(holding(serverPod(asItIs)).FindController(t.Context(), "app=other")).To(BeNil())
	found, err := holding(serverPod(asItIs)).FindController(t.Context(), "app=other", selector)
	g.Expect(found, err).To(HaveField("Namespace", "ns"))
	g.Expect(found.Health(t.Context())).NotTo(BeEmpty())
	digest := "@sha256:" + strings.Repeat("a", 64)
	for image, version := range map[string]string{"registry.test:5000/a:v2" + digest: "v2", "registry.test:5000/a" + digest: "unknown"} {
		found.Container.Image = image
		g.Expect(found.Version()).To(Equal(version))
	}
	down, err := holding(serverPod(waiting("CrashLoopBackOff"))).FindController(t.Context(), selector)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(down.Health(t.Context())).Error().To(MatchError(ContainSubstring("no ready pod")))
}

func TestMutatingWebhooksAreThoseThatAnUpdateGoesThrough(t *testing.T) {
	g := NewWithT(t)
	selecting := func(key string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{key: "yes"}}
	}
	configuration := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "all"}}
	for name, change := range map[string]func(*admissionv1.MutatingWebhook){
		"exact":           func(*admissionv1.MutatingWebhook) {},
		"wildcard":        func(w *admissionv1.MutatingWebhook) { w.Rules[0].Resources = []string{"*/*"} },
		"create-only":     func(w *admissionv1.MutatingWebhook) { w.Rules[0].Operations[0] = admissionv1.Create },
		"other-group":     func(w *admissionv1.MutatingWebhook) { w.Rules[0].APIGroups[0] = "apps" },
		"other-resource":  func(w *admissionv1.MutatingWebhook) { w.Rules[0].Resources[0] = "pods" },
		"other-namespace": func(w *admissionv1.MutatingWebhook) { w.NamespaceSelector = selecting("other") },
		"other-object":    func(w *admissionv1.MutatingWebhook) { w.ObjectSelector = selecting("other") },
	} {
		webhook := admissionv1.MutatingWebhook{
			Name: name, NamespaceSelector: selecting("inject"), ObjectSelector: &metav1.LabelSelector{},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Update}, Rule: admissionv1.Rule{APIGroups: []string{"*"}, Resources: []string{"secrets"}},
			}},
		}
		change(&webhook)
		configuration.Webhooks = append(configuration.Webhooks, webhook)
	}
	client := holding(configuration, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "ns", Labels: map[string]string{"inject": "yes"}}})
	resource := kube.Resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("secrets"), Namespaced: true}
	g.Expect(client.MutatingWebhooks(t.Context(), resource, &metav1.ObjectMeta{Namespace: "ns"})).
		To(ConsistOf("exact (MutatingWebhookConfiguration/all)", "wildcard (MutatingWebhookConfiguration/all)"))
}
