package run_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/result"
)

// wrongPort is never ready: its probe asks a port that it does not declare.
const wrongPort = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {selector: {matchLabels: {app: api}}, template: {
	metadata: {labels: {app: api}, annotations: {kubetest/ready-after: ConfigMap/go}},
	spec: {containers: [{name: api, image: "example.invalid/api:1", ports: [{containerPort: 8080}], readinessProbe: {tcpSocket: {port: 9090}}}]}}}}`

func (f *fixture) apiPod() corev1.Pod {
	pods, err := f.run.Cluster.Client.Typed.CoreV1().Pods(f.run.Namespace).List(f.ctx, metav1.ListOptions{LabelSelector: "app=api"})
	f.Expect(err).NotTo(HaveOccurred())
	return pods.Items[0]
}

func (f *fixture) refuseProbe() {
	pod := f.apiPod()
	f.cluster.Put(f.run.Namespace, fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: api.1}, type: Warning, reason: Unhealthy,
		message: "Readiness probe failed: connection refused",
		involvedObject: {apiVersion: v1, kind: Pod, namespace: %s, name: %s, uid: %q, fieldPath: "spec.containers{api}"}}`, pod.Namespace, pod.Name, pod.UID))
}

func TestTheDefaultPatienceEndsOnlyWhatKubernetesRefusesToStart(t *testing.T) {
	given(t, "steps: [{install: {values: {"+lacksSecret+"}}}]", func(f *fixture) {
		f.run.Script.EndsEarly = true
		f.Expect(f.steps()[0]).To(And(beStuckBy(result.NoProgress), HaveField("EndedEarly", true), HaveField("Seconds", BeNumerically("<", 20))))
	})
	given(t, "steps: [{install: {values: {extra: ["+wrongPort+"]}}}]", func(f *fixture) {
		f.run.Script.EndsEarly = true
		f.after(time.Second, f.refuseProbe)
		f.Expect(f.steps()[0]).To(And(beStuckBy(result.Timeout), take(timeout), find("probe-port-closed")))
	})
}

func TestAPatientRunHasNoDefaultPatience(t *testing.T) {
	given(t, "steps: [{install: {values: {"+lacksSecret+"}}}]", func(f *fixture) {
		f.run.Script.EndsEarly, f.run.Patient = true, true
		f.Expect(f.steps()[0]).To(And(beStuckBy(result.Timeout), take(timeout), HaveField("EndedEarly", false)))
	})
}
