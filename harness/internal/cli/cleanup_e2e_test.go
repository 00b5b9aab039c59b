//go:build e2e

package cli

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// testUsersObjectsStay kills a run that has made its namespace, and then works in that namespace as its user might.
func testUsersObjectsStay(t *testing.T, client kubernetes.Interface) {
	g, ctx, core := NewWithT(t), t.Context(), client.CoreV1()
	killed := start(t, "check", "testdata/maker", "-n", "mine", "--engines", "helm3", "--steps", "install", "--watch", "5m")
	g.Eventually(func() (*corev1.Namespace, error) {
		return core.Namespaces().Get(ctx, "by-a-hook", metav1.GetOptions{})
	}, patience, 200*time.Millisecond).ShouldNot(BeNil())
	secrets := func() (*corev1.SecretList, error) { return core.Secrets("mine").List(ctx, metav1.ListOptions{}) }
	g.Eventually(secrets, time.Minute).Should(HaveField("Items", ContainElement(HaveField("GenerateName", "by-a-hook-"))))
	g.Eventually(killed.Kill(), time.Minute).Should(gexec.Exit())

	precious, create := metav1.ObjectMeta{Name: "precious"}, metav1.CreateOptions{}
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: precious, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Mi")}},
	}}
	g.Expect(core.PersistentVolumeClaims("mine").Create(ctx, claim, create)).NotTo(BeNil())
	g.Expect(core.Secrets("mine").Create(ctx, &corev1.Secret{ObjectMeta: precious}, create)).NotTo(BeNil())
	g.Expect(core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: precious}, create)).NotTo(BeNil())

	next := start(t, "run", "hook-needs-secret", "--engines", "helm3")
	g.Eventually(next, patience).Should(gexec.Exit(0))
	g.Expect(string(next.Err.Contents())).To(And(
		ContainSubstring("made persistentvolumeclaims/precious, secrets/precious\n"), ContainSubstring("made namespaces/precious\n"),
	))
	stays := And(HaveField("Name", "precious"), HaveField("DeletionTimestamp", BeNil()))
	g.Expect(secrets()).To(HaveField("Items", ConsistOf(stays)))
	g.Expect(core.Namespaces().Get(ctx, "precious", metav1.GetOptions{})).To(stays)
	g.Eventually(func() (*corev1.PersistentVolumeClaimList, error) {
		return core.PersistentVolumeClaims("mine").List(ctx, metav1.ListOptions{})
	}, time.Minute, time.Second).Should(HaveField("Items", ConsistOf(stays)))
	g.Expect(core.Namespaces().List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=by-a-hook,status.phase=Active"})).To(HaveField("Items", BeEmpty()))

	for _, name := range []string{"mine", "precious"} {
		g.Expect(core.Namespaces().Delete(ctx, name, metav1.DeleteOptions{})).To(Succeed())
	}
}
