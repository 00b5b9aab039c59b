package kube_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
)

func TestAReadOnlyClientSendsOnlyGetListAndWatch(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	server := kubetest.Serve(t)
	server.Put("default", "{apiVersion: v1, kind: Pod, metadata: {name: exec}, spec: {containers: [{name: app}]}}")
	client, err := kube.New(kube.ReadOnly(server.Config()))
	g.Expect(err).NotTo(HaveOccurred())
	pods, pod := client.Typed.CoreV1().Pods("default"), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "exec"}}
	errorOf := func(_ *corev1.Pod, err error) error { return err }
	reach := func(resource, subresource string) error {
		request := client.Typed.CoreV1().RESTClient().Get().Resource(resource).Name("exec").SubResource(subresource)
		return request.NamespaceIfScoped("default", resource != "nodes").Do(ctx).Error()
	}

	for verb, err := range map[string]error{
		"create":           errorOf(pods.Create(ctx, pod, metav1.CreateOptions{})),
		"update":           errorOf(pods.Update(ctx, pod, metav1.UpdateOptions{})),
		"patch":            errorOf(pods.Patch(ctx, "exec", types.MergePatchType, []byte("{}"), metav1.PatchOptions{})),
		"delete":           pods.Delete(ctx, "exec", metav1.DeleteOptions{}),
		"deletecollection": pods.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}),
		"exec":             reach("pods", "exec"),
		"attach":           reach("pods", "attach"),
		"portforward":      reach("pods", "portforward"),
		"service proxy":    reach("services", "proxy"),
		"node proxy":       reach("nodes", "proxy"),
	} {
		g.Expect(err).To(MatchError(kube.ErrReadOnly), verb)
	}
	g.Expect(server.TakeRequests()).To(BeEmpty())
	g.Expect(client.Apply(ctx, "default", pod)).To(MatchError(kube.ErrReadOnly))

	g.Expect(pods.Get(ctx, "exec", metav1.GetOptions{})).To(HaveField("Name", "exec"))
	g.Expect(pods.List(ctx, metav1.ListOptions{})).To(HaveField("Items", HaveLen(1)))
	g.Expect(pods.GetLogs("exec", &corev1.PodLogOptions{}).Do(ctx).Error()).To(Succeed())
	watcher, err := pods.Watch(ctx, metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	watcher.Stop()
	g.Expect(server.TakeRequests()).To(HaveEach(HavePrefix(http.MethodGet)))
}
