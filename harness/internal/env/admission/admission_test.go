package admission

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	clienttesting "k8s.io/client-go/testing"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// answer is what a Service gives through the API server's proxy.
type answer struct {
	body string
	err  error
}

func (a answer) DoRaw(context.Context) ([]byte, error)       { return []byte(a.body), a.err }
func (answer) Stream(context.Context) (io.ReadCloser, error) { return nil, errors.ErrUnsupported }

// cluster has the webhook's pod, whose Service answers at the second try.
type cluster struct {
	*fake.Clientset
	info engine.ClusterInfo
	// configuration is the last that was applied.
	configuration admissionv1.MutatingWebhookConfiguration
}

func newCluster() *cluster {
	c := &cluster{info: engine.ClusterInfo{Home: "home", Actor: engine.Image{Ref: "actor:v1"}}}
	c.Clientset = fake.NewSimpleClientset(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: "home", Labels: map[string]string{kube.NameLabel: name},
			Annotations: map[string]string{kube.BuildAnnotation: c.info.Pod(engine.Helper{}).Build},
		},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Ready: true}}},
	})
	next := answer{err: errors.New("no endpoints")}
	c.AddProxyReactor("services", func(clienttesting.Action) (bool, rest.ResponseWrapper, error) {
		now := next
		next = answer{body: "authority"}
		return true, now, nil
	})
	untyped := dynamicfake.NewSimpleDynamicClient(scheme.Scheme)
	untyped.PrependReactor("patch", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		patch := action.(clienttesting.PatchAction).GetPatch()
		applied, _, err := scheme.Codecs.UniversalDeserializer().Decode(patch, nil, nil)
		if configuration, is := applied.(*admissionv1.MutatingWebhookConfiguration); is {
			c.configuration, err = *configuration, c.Tracker().Add(configuration)
		}
		return true, &unstructured.Unstructured{}, err
	})
	c.info.Client = kube.FromClients(c.Clientset, untyped, nil, testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme))
	return c
}

// callWebhookAfter has the API server admit so many pods unchanged. It gives a list that gains each request.
func (c *cluster) callWebhookAfter(unchanged int) *[]clienttesting.CreateActionImpl {
	var trials []clienttesting.CreateActionImpl
	c.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		trial := action.(clienttesting.CreateActionImpl)
		pod := trial.Object.(*corev1.Pod)
		if trials = append(trials, trial); len(trials) > unchanged {
			pod.Spec.Containers[0].ImagePullPolicy = corev1.PullIfNotPresent
		}
		return true, pod, nil
	})
	return &trials
}

func TestCoverReturnsOnceTheWebhookIsInForce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, c := NewWithT(t), newCluster()
		trials := c.callWebhookAfter(2)
		webhook, err := Start(t.Context(), c.info)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(c.configuration.Webhooks).To(BeEmpty())

		g.Expect(webhook.Cover(t.Context(), "run-1", StandIn, []string{"first", "second"})).To(Succeed())
		g.Expect(*trials).To(And(HaveLen(3), HaveEach(And(HaveField("Namespace", "first"), HaveField("CreateOptions.DryRun", ConsistOf(metav1.DryRunAll))))))
		g.Expect(c.configuration.Webhooks).To(ConsistOf(And(
			HaveField("ClientConfig.CABundle", BeEquivalentTo("authority")),
			HaveField("ClientConfig.Service", Equal(&admissionv1.ServiceReference{Namespace: "home", Name: name, Path: new("/stand-in")})),
			HaveField("NamespaceSelector.MatchExpressions", ConsistOf(metav1.LabelSelectorRequirement{
				Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: []string{"first", "second"},
			})),
		)))

		configurations := c.AdmissionregistrationV1().MutatingWebhookConfigurations()
		g.Expect(Uncover(t.Context(), c.info.Client, "run-2")).To(Succeed())
		g.Expect(configurations.List(t.Context(), metav1.ListOptions{})).To(HaveField("Items", HaveLen(1)))
		g.Expect(Uncover(t.Context(), c.info.Client, "run-1")).To(Succeed())
		g.Expect(configurations.List(t.Context(), metav1.ListOptions{})).To(HaveField("Items", BeEmpty()))
	})
}

func TestCoverFailsIfTheWebhookIsNeverCalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, c := NewWithT(t), newCluster()
		c.callWebhookAfter(1000)
		webhook, err := Start(t.Context(), c.info)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(webhook.Cover(t.Context(), "run-1", LocalImages, []string{"first"})).
			To(MatchError("after 30s: the API server does not call seatrial's admission webhook"))
	})
}
