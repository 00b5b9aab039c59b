//go:build e2e

package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/harness/internal/env/container"
	"github.com/seatrial/seatrial/harness/result"
)

const patience = 15 * time.Minute // enough to build every image first

// isolate gives the test a cache of its own that shares only the images, so that a cluster which the user keeps is never touched.
func isolate(t *testing.T) {
	g := NewWithT(t)
	shared, err := os.UserCacheDir()
	g.Expect(err).NotTo(HaveOccurred())
	buildCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	g.Expect(err).NotTo(HaveOccurred())
	own := t.TempDir()
	images := filepath.Join(shared, "seatrial", "images")
	g.Expect(os.MkdirAll(images, 0o700)).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(own, "seatrial"), 0o700)).To(Succeed())
	g.Expect(os.Symlink(images, filepath.Join(own, "seatrial", "images"))).To(Succeed())
	t.Setenv("GOCACHE", strings.TrimSpace(string(buildCache)))
	moveCache(t, own)
	t.Setenv("SEATRIAL_ENGINES", "")
	if now, _ := os.UserCacheDir(); now != own {
		t.Skip("this system's cache folder cannot be moved, so the test would share the kept cluster")
	}
}

func finish(t *testing.T, status int, args ...string) string {
	session := start(t, args...)
	NewWithT(t).Eventually(session, patience).Should(gexec.Exit(status))
	return string(session.Out.Contents())
}

func readReport(t *testing.T, file string) (report result.Report) {
	data, err := os.ReadFile(file)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(json.Unmarshal(data, &report)).To(Succeed())
	return report
}

func expectNothingLeft(t *testing.T, clusterName string) {
	g := NewWithT(t)
	runtime, err := container.Detect(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(runtime.Command("ps", "--all", "--format", "{{.Names}}").Output(t.Context())).NotTo(ContainSubstring(clusterName))
	g.Expect(runtime.Command("volume", "ls", "--format", "{{.Name}} {{.Labels}}").Output(t.Context())).NotTo(ContainSubstring(clusterName))
}

func TestE2EInterruptLeavesAPartialReportAndNothingElse(t *testing.T) {
	isolate(t)
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "report.json")
	session := start(t, "run", "hook-needs-secret", "hook-weight-unquoted", "--engines", "helm3", "--patient", "--report-json", file)
	g.Eventually(session.Err, patience).Should(gbytes.Say("1/2 hook-weight-unquoted"))
	g.Eventually(session.Interrupt(), 30*time.Second).Should(gexec.Exit(130))

	report := readReport(t, file)
	g.Expect(report.Interrupted).To(BeTrue())
	g.Expect(report.Runs[0].Steps).To(ConsistOf(And(HaveField("Status", result.Errored), HaveField("Claim", BeEmpty()))))
	g.Expect(report.Runs[1].Passed()).To(BeTrue())
	deleted := regexp.MustCompile(`delete cluster (\S+): done`).FindSubmatch(session.Err.Contents())
	g.Expect(deleted).NotTo(BeNil())
	expectNothingLeft(t, string(deleted[1]))
}

func TestE2ERunsThatWouldTakeTurnsGetAFurtherClusterThatIsRemoved(t *testing.T) {
	isolate(t)
	g := NewWithT(t)
	runtime, err := container.Detect(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	nodes := runtime.Command("ps", "--all", "--format", "{{.Names}}").Output
	before, err := nodes(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	session := start(t, "check", "../tools/bench/charts/sound", "--set", "crd=true", "--engines", "helm3,helm4", "--steps", "install", "--watch", "65s", "--clusters", "2")
	g.Eventually(session, patience).Should(gexec.Exit(0))
	g.Expect(string(session.Err.Contents())).To(And(
		ContainSubstring("cluster 2 starts"),
		MatchRegexp(`(?s)on helm3 \(\d+s\).*1/2 `), MatchRegexp(`(?s)on helm4 \(\d+s\).*1/2 `),
	), "both runs must be under way before either ends")
	g.Expect(nodes(t.Context())).To(Equal(before))
}

func TestE2EOnAKeptCluster(t *testing.T) {
	isolate(t)
	g := NewWithT(t)
	t.Cleanup(func() { Main([]string{"cluster", "down"}, t.Output(), t.Output()) })
	name := strings.Fields(finish(t, 0, "cluster", "up"))[1]
	g.Expect(finish(t, 0, "cluster", "status")).To(ContainSubstring(name))
	config, err := clientcmd.BuildConfigFromFlags("", strings.TrimSpace(finish(t, 0, "cluster", "kubeconfig")))
	g.Expect(err).NotTo(HaveOccurred())
	client := kubernetes.NewForConfigOrDie(config)

	t.Run("a wrong expectation is status 1, and no other engine is installed for it", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(finish(t, 1, "run", "testdata/wrong.yaml")).To(And(
			MatchRegexp(`expected: succeeded\s+actual: +stuck`), MatchRegexp(`[\d.]+s Job/migrate created \(pre-install hook\)`),
		))
		g.Expect(client.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})).NotTo(
			HaveField("Items", ContainElement(HaveField("Name", Or(HavePrefix("argocd"), Equal("flux-system"))))))
		expectNamespacesToGo(t, client, "wrong")
	})
	t.Run("apiserver refuses what the cluster refuses", func(t *testing.T) { testRefusals(t, config) })
	t.Run("check", func(t *testing.T) { testCheck(t, client) })
	t.Run("two processes take turns", testTwoProcesses)
	t.Run("the next run reclaims what a killed one left", func(t *testing.T) { testKilledRun(t, client) })
	t.Run("what the user put beside a killed run stays", func(t *testing.T) { testUsersObjectsStay(t, client) })
	t.Run("an interrupt cleans up after every engine", func(t *testing.T) { testInterrupt(t, client) })
	t.Run("an engine that is late is not taken for stuck", func(t *testing.T) { testLateEngine(t, client, name) })
	t.Run("an engine restarted gives no wrong verdict", func(t *testing.T) {
		testRestart(t, client, func() error {
			return client.CoreV1().Pods(argoCDNamespace(t, client)).Delete(t.Context(), "argocd-application-controller-0", metav1.DeleteOptions{})
		})
	})
	t.Run("the API server restarted gives no wrong verdict", func(t *testing.T) {
		testRestart(t, client, func() error { return killAPIServer(t, name) })
	})
	t.Run("an ended step writes nothing more", func(t *testing.T) { testEndedStep(t, client) })
	t.Run("a stopped cluster resumes with its engines", func(t *testing.T) { testResume(t, name) })
	t.Run("diagnose", func(t *testing.T) { testDiagnose(t, client) })
	t.Run("a sync that runs out of time is judged before its hook is removed", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "report.json")
		finish(t, 0, "run", "hook-claim-binds-late", "--engines", "argocd", "--patient", "--timeout", "10s", "--report-json", file)
		NewWithT(t).Expect(readReport(t, file).Runs[0].Steps).To(ConsistOf(And(
			HaveField("StuckBy", result.Timeout), HaveField("Findings", ConsistOf(HaveField("ID", "volume-unbound"))),
		)))
	})
	t.Run("the chart server down is an error", func(t *testing.T) {
		testOutage(t, client, func() error {
			_, err := client.AppsV1().Deployments("seatrial-system").Patch(t.Context(), "chart-server", types.MergePatchType, noReplicas, metav1.PatchOptions{})
			return err
		}, "chart-server is down")
	})
	t.Run("an engine down is an error", func(t *testing.T) {
		testOutage(t, client, func() error {
			_, err := client.AppsV1().StatefulSets(argoCDNamespace(t, client)).Patch(t.Context(), "argocd-application-controller", types.MergePatchType, noReplicas, metav1.PatchOptions{})
			return err
		}, "argocd-application-controller is down")
	})

	t.Run("the commands of the docs work, the last of which deletes the cluster", testDocs)
	g.Expect(finish(t, 0, "cluster", "status")).To(ContainSubstring("No cluster"))
	expectNothingLeft(t, name)
}

var noReplicas = []byte(`{"spec":{"replicas":0}}`)

// testOutage takes a part away while a step that expects stuck is waiting.
func testOutage(t *testing.T, client kubernetes.Interface, takeDown func() error, want string) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "report.json")
	session := start(t, "run", "hook-needs-configmap", "--engines", "argocd", "--patient", "--timeout", "60s", "--report-json", file)
	g.Eventually(func() (*corev1.PodList, error) {
		return client.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{LabelSelector: "job-name=migrate"})
	}, patience, time.Second).Should(HaveField("Items", ContainElement(HaveField("Namespace", HavePrefix("hook-needs-configmap")))))
	g.Expect(takeDown()).To(Succeed())
	g.Eventually(session, 3*time.Minute).Should(gexec.Exit(2))
	g.Expect(readReport(t, file).Runs).To(ConsistOf(And(
		HaveField("Error", ContainSubstring(want)), HaveField("Steps", ConsistOf(HaveField("Claim", BeEmpty()))),
	)))
	expectNamespacesToGo(t, client, "hook-needs-configmap")
}

// testEndedStep gives each engine what would wake it: a hook that ends after all, or one that is deleted.
func testEndedStep(t *testing.T, client kubernetes.Interface) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "report.json")
	g.Expect(finish(t, 0, "run", "testdata/ended.yaml", "--keep", "always", "--report-json", file)).To(ContainSubstring("kubectl -n"))
	runs := readReport(t, file).Runs
	g.Expect(runs).To(HaveLen(10))
	for _, run := range runs {
		if run.Scenario == "hook-deleted" {
			background := metav1.DeletePropagationBackground
			g.Expect(client.BatchV1().Jobs(run.Namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{PropagationPolicy: &background}, metav1.ListOptions{})).To(Succeed())
			continue
		}
		settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}}
		g.Expect(client.CoreV1().ConfigMaps(run.Namespace).Create(t.Context(), settings, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	}
	g.Consistently(func() (*appsv1.DeploymentList, error) {
		return client.AppsV1().Deployments("").List(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=app"})
	}, 20*time.Second, time.Second).Should(HaveField("Items", BeEmpty()))
}

// argoCDNamespace depends on the release that serves argocd on this machine.
func argoCDNamespace(t *testing.T, client kubernetes.Interface) string {
	controllers, err := client.AppsV1().StatefulSets("").List(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=argocd-application-controller"})
	NewWithT(t).Expect(controllers, err).To(HaveField("Items", HaveLen(1)))
	return controllers.Items[0].Namespace
}
