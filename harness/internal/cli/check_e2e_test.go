//go:build e2e

package cli

import (
	"encoding/base64"
	"io/fs"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	imageregistry "github.com/google/go-containerregistry/pkg/registry"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	sound  = "testdata/sound"
	charts = "../../../charts/"
)

// checked runs seatrial check, and gives its text and its report.
func checked(t *testing.T, status int, args ...string) (string, result.Report) {
	file := filepath.Join(t.TempDir(), "report.json")
	out := finish(t, status, append([]string{"check", "--report-json", file}, args...)...)
	return strings.Join(strings.Fields(out), " "), readReport(t, file)
}

func testCheck(t *testing.T, client kubernetes.Interface) {
	// These share nothing but the cluster.
	t.Run("side by side", func(t *testing.T) {
		for name, test := range map[string]func(*testing.T){
			"a sound chart has no finding":                       testSoundChart,
			"a slow start is not stuck":                          testSlowChart,
			"a sound chart that is slow is not ended early":      testSlowButSound,
			"an unready pod gets its likely cause, and its time": testNeverReady,
			"one cause on four engines is told once":             testOneCause,
			"a suspected deadlock gets its control run":          testControlRun,
			"every engine gets the same values":                  func(t *testing.T) { finish(t, 0, "run", "testdata/values.yaml") },
			"a config's prerequisites and actions are met":       testConfig,
			"init writes a scenario that passes":                 testInit,
			"no file holds a Secret's value":                     testNoLeak,
			"a Secret that may yet arrive proves nothing":        func(t *testing.T) { finish(t, 0, "run", "testdata/late.yaml") },
			"a hook and a finalizer that never end are named":    func(t *testing.T) { testEndless(t, client) },
			"explored values are deployed":                       testExplore,
			"--reuse-values keeps the earlier defaults":          testReuse,
			"a failed upgrade is rolled back":                    testWayBack,
			"what init writes outlasts a change":                 testInitFromEarlier,
			"images are pulled first":                            testImages,
			"a repository's releases keep their own settings":    testGitOps,
			"a shared namespace is left as it was":               func(t *testing.T) { testSharedNamespace(t, client) },
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t)
			})
		}
	})
	t.Run("what a chart's pods made cluster-wide is removed between turns", func(t *testing.T) {
		// The hook fails if its object is there already.
		checked(t, 0, "testdata/operator", "--engines", "helm3,helm4", "--steps", "install")
		NewWithT(t).Expect(client.SchedulingV1().PriorityClasses().List(t.Context(), metav1.ListOptions{})).To(
			HaveField("Items", HaveEach(HaveField("Name", HavePrefix("system-")))))
	})
	t.Run("a chart that only a cluster can render leaves nothing for the next engine", func(t *testing.T) {
		checked(t, 0, "testdata/looking", "--engines", "helm3,helm4", "--steps", "install")
	})
	t.Run("an existing cluster", func(t *testing.T) { testExistingCluster(t, client) })
}

func testSoundChart(t *testing.T) {
	g := NewWithT(t)
	out, report := checked(t, 0, sound, "--fail-on", "info", "--set", "graceful=true")
	g.Expect(report.Runs).To(HaveLen(4))
	g.Expect(report.Runs).To(HaveEach(HaveField("Steps", And(HaveLen(5), HaveEach(HaveField("Findings", BeEmpty()))))))
	g.Expect(out).To(And(ContainSubstring("a copy whose version is raised"), ContainSubstring("the upgrade rolled Deployment/app.")))
	g.Expect(out).To(And(MatchRegexp(`upgrade: no failure in \d+ requests`), ContainSubstring("so seatrial ran the test hooks itself")))
}

func testSlowChart(t *testing.T) {
	_, report := checked(t, 0, sound, "--steps", "install", "--fail-on", "info", "--set", "args={serve,--ready-after,90s}")
	NewWithT(t).Expect(report.Runs).To(HaveEach(HaveField("Steps", ConsistOf(HaveField("Seconds", BeNumerically(">", 90))))))
}

func testSlowButSound(t *testing.T) {
	_, report := checked(t, 0, "testdata/slow-app", "--steps", "install", "--engines", "helm4", "--watch", "0")
	NewWithT(t).Expect(report.Runs).To(And(HaveLen(5), HaveEach(HaveField("Steps", ConsistOf(HaveField("Seconds", BeNumerically(">", 45)))))))
}

func testNeverReady(t *testing.T) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "report.json")
	session := start(t, "check", charts+"probed-app", "--steps", "install", "--timeout", "60s", "--report-json", file)
	g.Eventually(session, patience).Should(gexec.Exit(1))
	g.Expect(session.Err.Contents()).To(MatchRegexp(`Likely\s+cause:\s+probe-port-closed`))
	g.Expect(readReport(t, file).Runs).To(HaveEach(HaveField("Steps", ConsistOf(And(
		HaveField("EndedEarly", false), HaveField("Findings", ContainElement(HaveField("ID", "probe-port-closed"))),
	)))))
}

func testOneCause(t *testing.T) {
	g := NewWithT(t)
	out, report := checked(t, 1, charts+"migrating-app")
	g.Expect(strings.Count(out, "hook-needs-later-resource (error)")).To(Equal(1))
	g.Expect(report.Runs).To(HaveEach(HaveField("Steps", HaveExactElements(
		HaveField("StuckBy", result.Proved), HaveField("Status", result.Skipped), HaveField("Status", result.Skipped), HaveField("Status", result.Skipped),
	))))
}

func testControlRun(t *testing.T) {
	out, report := checked(t, 1, charts+"seeded-app", "--set", "seeder=post-install-hook", "--engines", "helm4", "--patience", "10s")
	NewWithT(t).Expect(report.Runs).To(HaveExactElements(HaveField("Engine", "helm4"), HaveField("Engine", "helm3+nowait")))
	NewWithT(t).Expect(out).To(ContainSubstring("post-hook-deadlock (error)"))
}

func testConfig(t *testing.T) {
	g := NewWithT(t)
	_, report := checked(t, 0, sound, "--config", "testdata/sealed.yaml", "--engines", "helm4", "--steps", "uninstall")
	g.Expect(report.Runs[0].Steps).To(HaveExactElements(
		HaveField("Present", ContainElement(BeEquivalentTo("Service/documents"))), HaveField("Claim", result.Succeeded),
		HaveField("Action", result.Delete), HaveField("Claim", result.Succeeded),
	))
	_, report = checked(t, 0, charts+"probed-app", "--config", "testdata/unready.yaml", "--steps", "upgrade")
	g.Expect(report.Runs).To(HaveEach(And(HaveField("Engine", HaveSuffix("+nowait")), HaveField("Steps", HaveEach(HaveField("Reality", result.Healthy))))))
}

func testInit(t *testing.T) {
	file := filepath.Join(t.TempDir(), "suite", "app.yaml")
	finish(t, 0, "init", charts+"seeded-app", "--set", "seeder=pre-install-hook", "--steps", "upgrade", "--engines", "helm3,helm4,argocd", "-o", file)
	NewWithT(t).Expect(os.ReadFile(file)).To(WithTransform(func(text []byte) string { return string(text) },
		MatchRegexp(`(?s)Job/seed completed.*except:\s+argocd:.*install-hook-reran`)))
	finish(t, 0, "run", file)
}

func testImages(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(imageregistry.New(imageregistry.Logger(slog.NewLogLogger(slog.DiscardHandler, 0))))
	defer server.Close()
	store, err := images.NewStore(images.Options{Offline: true})
	g.Expect(err).NotTo(HaveOccurred())
	pushed, err := store.PushActor(t.Context(), server.Listener.Addr().String()+"/app", runtime.GOARCH)
	g.Expect(err).NotTo(HaveOccurred())
	digest, err := crane.Digest(pushed.Ref)
	g.Expect(err).NotTo(HaveOccurred())

	flags := []string{sound, "--engines", "helm3", "--steps", "install", "--registry-mirror", "images.invalid=" + server.URL}
	checked(t, 0, append(flags, "--set", "image=images.invalid/app@"+digest)...)
	out, _ := checked(t, 1, append(flags, "--set", "image=images.invalid/app:absent")...)
	g.Expect(out).To(ContainSubstring("names images.invalid/app:absent, and there is no such image"))

	session := start(t, "check", charts+"private-app", "--engines", "helm3", "--offline")
	g.Eventually(session, patience).Should(gexec.Exit(2))
	g.Expect(string(session.Err.Contents())).To(MatchRegexp(`(?s)private.invalid/agent:1.*private.invalid/proxy:1.*--stand-in`))
}

func testSharedNamespace(t *testing.T, client kubernetes.Interface) {
	g := NewWithT(t)
	_, report := checked(t, 0, sound, "--engines", "helm3,helm4", "--steps", "install", "-n", "fixed", "--release", "mine", "--set", "elsewhere=kube-public")
	g.Expect(report.Runs).To(HaveEach(And(
		HaveField("Namespace", "fixed"), HaveField("Steps", ConsistOf(HaveField("Present", ContainElement(BeEquivalentTo("ConfigMap/elsewhere"))))),
	)))
	g.Expect(client.CoreV1().ConfigMaps("kube-public").List(t.Context(), metav1.ListOptions{})).To(
		HaveField("Items", ConsistOf(HaveField("Name", "cluster-info"), HaveField("Name", "kube-root-ca.crt"))))
}

// testExistingCluster takes the kept cluster, which by now runs Argo CD, for a user's.
func testExistingCluster(t *testing.T, client kubernetes.Interface) {
	g := NewWithT(t)
	kubeconfig := strings.TrimSpace(finish(t, 0, "cluster", "kubeconfig"))
	namespaces := func() (names []string) {
		list, err := client.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{FieldSelector: "status.phase=Active"})
		g.Expect(err).NotTo(HaveOccurred())
		for _, namespace := range list.Items {
			names = append(names, namespace.Name)
		}
		return names
	}
	before := namespaces()

	hasFlux, status := slices.Contains(before, "flux-system"), 0
	if !hasFlux {
		status = 3 // its run was asked for, and cannot be made
	}
	out, report := checked(t, status, charts+"plain-app", "--kubeconfig", kubeconfig, "--steps", "uninstall")
	g.Expect(report.Runs).To(ContainElement(And(HaveField("Engine", "argocd"), WithTransform(result.Run.Passed, BeTrue()))))
	if !hasFlux {
		g.Expect(out).To(ContainSubstring("the cluster does not run flux; --install-controllers"))
	}
	out, _ = checked(t, 2, charts+"plain-app", "--kubeconfig", kubeconfig, "--engines", "argocd", "--argocd-project", "absent")
	g.Expect(out).To(ContainSubstring("project absent"))
	out, _ = checked(t, 2, charts+"crds-v1", "--kubeconfig", kubeconfig, "--engines", "helm3")
	g.Expect(out).To(ContainSubstring("--allow-cluster-scoped"))
	out, _ = checked(t, 2, charts+"plain-app", "--kubeconfig", kubeconfig, "--engines", "helm3", "-n", "default")
	g.Expect(out).To(ContainSubstring("writes only in those that it creates"))
	g.Expect(namespaces()).To(Equal(before))
}

func testNoLeak(t *testing.T) {
	g := NewWithT(t)
	const password = "correct horse/battery"
	folder := t.TempDir()
	session := start(t, "check", "testdata/leaky", "-v", "--annotate", "--set", "password="+password, "--artifacts", folder,
		"--report-json", folder+"/r.json", "--report-junit", folder+"/r.xml", "--report-html", folder+"/r.html", "--report-markdown", folder+"/r.md")
	g.Eventually(session, patience).Should(gexec.Exit(1))
	texts := map[string]string{"stdout": string(session.Out.Contents()), "stderr": string(session.Err.Contents())}
	g.Expect(filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(file)
		texts[file] = string(data)
		return err
	})).To(Succeed())
	for name, text := range texts {
		g.Expect(text).NotTo(Or(ContainSubstring("battery"), ContainSubstring(base64.StdEncoding.EncodeToString([]byte(password))[:24])), name)
	}
	for _, run := range readReport(t, folder+"/r.json").Runs {
		g.Expect(run.Rerun).To(And(ContainSubstring("--set=@"), Not(ContainSubstring("[secret]"))))
		g.Expect(run.Steps[0].Message).To(ContainSubstring("[secret]"), "the error of %s quotes it", run.Engine)
		g.Expect(texts).To(HaveKeyWithValue(MatchRegexp(run.Artifacts+`/logs/print-.*\.log`), ContainSubstring("[secret] [secret]")))
		g.Expect(texts).To(HaveKeyWithValue(run.Artifacts+"/manifest-1-install.yaml", ContainSubstring("kind: Secret")))
		g.Expect(texts).To(HaveKeyWithValue(run.Artifacts+"/events.txt", ContainSubstring("Job/print completed")))
		g.Expect(texts).To(HaveKeyWithValue(run.Artifacts+"/engine-status.yaml", MatchRegexp("(?i)failed")))
	}
}
