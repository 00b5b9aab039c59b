//go:build e2e

package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/harness/internal/env/container"
	"github.com/seatrial/seatrial/harness/result"
)

// startSlow returns once every engine is waiting for a slow pod.
func startSlow(t *testing.T, client kubernetes.Interface) (session *gexec.Session, reportFile string) {
	reportFile = filepath.Join(t.TempDir(), "report.json")
	session = start(t, "run", "testdata/slow.yaml", "--report-json", reportFile)
	NewWithT(t).Eventually(func() ([]corev1.Pod, error) {
		pods, err := client.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{LabelSelector: "app=app", FieldSelector: "status.phase=Running"})
		return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !strings.HasPrefix(pod.Namespace, "slow-") }), err
	}, patience, time.Second).Should(HaveLen(4))
	return session, reportFile
}

func expectNamespacesToGo(t *testing.T, client kubernetes.Interface, prefix string) {
	NewWithT(t).Eventually(func() (*corev1.NamespaceList, error) {
		return client.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
	}, 3*time.Minute, time.Second).Should(HaveField("Items", HaveEach(HaveField("Name", Not(HavePrefix(prefix))))))
}

func testInterrupt(t *testing.T, client kubernetes.Interface) {
	g := NewWithT(t)
	session, file := startSlow(t, client)
	g.Eventually(session.Interrupt(), 30*time.Second).Should(gexec.Exit(130))
	g.Expect(readReport(t, file)).To(And(HaveField("Interrupted", true), HaveField("Runs", HaveEach(HaveField("Error", ContainSubstring("interrupted"))))))
	expectNamespacesToGo(t, client, "slow-")
}

// testRestart accepts an error or the right verdict, whose expectations cover the timeline too.
func testRestart(t *testing.T, client kubernetes.Interface, restart func() error) {
	g := NewWithT(t)
	session, file := startSlow(t, client)
	g.Expect(restart()).To(Succeed())
	g.Eventually(session, 5*time.Minute).Should(Or(gexec.Exit(0), gexec.Exit(2)))
	g.Expect(readReport(t, file).Runs).To(And(HaveLen(4), HaveEach(Or(
		WithTransform(result.Run.Passed, BeTrue()),
		HaveField("Steps", ConsistOf(And(HaveField("Status", result.Errored), HaveField("Claim", BeEmpty())))),
	))))

	// What could not be cleaned up then is the next run's to reclaim.
	g.Eventually(func() ([]byte, error) {
		return client.Discovery().RESTClient().Get().AbsPath("/readyz").DoRaw(t.Context())
	}, 3*time.Minute, time.Second).Should(BeEquivalentTo("ok"))
	finish(t, 0, "run", "hook-needs-secret")
	expectNamespacesToGo(t, client, "slow-")
}

func killAPIServer(t *testing.T, clusterName string) error {
	return onNode(t, clusterName, `kill -KILL "$(pgrep --exact kube-apiserver)"`)
}

func onNode(t *testing.T, clusterName, script string) error {
	runtime, err := container.Detect(t.Context())
	if err != nil {
		return err
	}
	return runtime.Shell(clusterName+"-control-plane", script).Run(t.Context())
}

// testLateEngine pauses Argo CD as a Job fails: for longer than the scenario's patience, and too briefly for its probe to notice.
func testLateEngine(t *testing.T, client kubernetes.Interface, clusterName string) {
	g := NewWithT(t)
	session := start(t, "run", "gate-failed-migration", "--engines", "argocd")
	g.Eventually(func() (*corev1.PodList, error) {
		return client.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{LabelSelector: "job-name=migrate-1"})
	}, patience, 200*time.Millisecond).Should(HaveField("Items", ContainElement(And(
		HaveField("Namespace", HavePrefix("gate-failed")),
		HaveField("Status.ContainerStatuses", ContainElement(HaveField("State.Terminated", Not(BeNil())))),
	))))
	const pause = `id=$(pgrep --full '[a]rgocd-application-controller') && kill -STOP $id && sleep 17 && kill -CONT $id`
	g.Expect(onNode(t, clusterName, pause)).To(Succeed())
	g.Eventually(session, 3*time.Minute).Should(gexec.Exit(0))
}

func testEndless(t *testing.T, client kubernetes.Interface) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "report.json")
	session := start(t, "check", "testdata/endless", "--engines", "helm3,argocd", "--timeout", "40s", "--report-json", file)
	g.Eventually(session, patience).Should(gexec.Exit(1))
	for _, run := range readReport(t, file).Runs {
		g.Expect(run.Steps[0]).To(And(HaveField("Claim", result.Stuck), HaveField("Findings", ContainElement(HaveField("Objects", ContainElement(BeEquivalentTo("Job/endless")))))))
	}
	expectNamespacesToGo(t, client, "endless-")
}

// testResume restarts the node behind seatrial's back, as a restart of the machine does, and then stops it in the usual way.
func testResume(t *testing.T, clusterName string) {
	g, node := NewWithT(t), clusterName+"-control-plane"
	runtime, err := container.Detect(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(runtime.Command("restart", "-t", "0", node).Run(t.Context())).To(Succeed())
	g.Eventually(runtime.Shell(node, "systemctl is-active containerd").Run, time.Minute).WithArguments(t.Context()).Should(Succeed())
	g.Expect(runtime.Shell(node, "ls /etc/cni/net.d").Output(t.Context())).To(BeEmpty(), "no pod may have a network without the egress rules")
	finish(t, 0, "cluster", "up")

	g.Expect(finish(t, 0, "cluster", "stop")).To(ContainSubstring("stopped"))
	g.Expect(runtime.Command("ps", "--format", "{{.Names}}").Output(t.Context())).NotTo(ContainSubstring(node))
	finish(t, 0, "run", "hook-secret-copy")
	g.Expect(runtime.Shell(node, "iptables -t mangle -S POSTROUTING").Output(t.Context())).To(ContainSubstring("-d 10.96.0.0/16 -o eth0 -j DROP"))
}
