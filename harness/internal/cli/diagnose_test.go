package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
)

// serveReleases makes the current context a cluster with a sound release in its namespace, and a broken one in another.
func serveReleases(t *testing.T) (kubeconfig string) {
	g, server := NewWithT(t), kubetest.Serve(t, "sound", "broken")
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}"
	server.Put("sound", settings)
	for _, namespace := range []string{"sound", "broken"} {
		g.Expect(storage.Init(driver.NewSecrets(server.Client.Typed.CoreV1().Secrets(namespace))).Create(&helmrelease.Release{
			Name: "shop", Namespace: namespace, Version: 1, Manifest: settings, Info: &helmrelease.Info{Status: helmrelease.StatusDeployed},
		})).To(Succeed())
	}
	kubeconfig = filepath.Join(t.TempDir(), "config")
	g.Expect(os.WriteFile(kubeconfig, fmt.Appendf(nil, `{current-context: staging, clusters: [{name: one, cluster: {server: %q}}],
  contexts: [{name: staging, context: {cluster: one, namespace: sound}}, {name: other, context: {cluster: one, namespace: broken}}]}`, server.URL), 0o600)).To(Succeed())
	t.Setenv("KUBECONFIG", kubeconfig)
	return kubeconfig
}

func TestDiagnoseTakesKubectlsContextAndSaysWhich(t *testing.T) {
	g, kubeconfig := NewWithT(t), serveReleases(t)
	before, err := os.ReadFile(kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())

	status, stdout, stderr := run(t, "diagnose")
	g.Expect(stderr).To(Equal("Reading namespace sound of context staging.\n"))
	g.Expect(stdout).To(And(ContainSubstring("context staging"), HaveSuffix("1 release: 0 broken, 1 healthy.\n")))
	g.Expect(status).To(Equal(0))

	status, stdout, _ = run(t, "diagnose", "shop", "--context", "other")
	g.Expect(stdout).To(And(ContainSubstring("context other"), ContainSubstring("ConfigMap/settings has been deleted")))
	g.Expect(status).To(Equal(1))

	_, stdout, _ = run(t, "diagnose", "-A")
	g.Expect(stdout).To(MatchRegexp(`broken/shop +helm +install +succeeded +unhealthy +\S+\nsound/shop +helm +install +succeeded +healthy\n\n2 releases: 1 broken, 1 healthy.\n$`))
	g.Expect(os.ReadFile(kubeconfig)).To(Equal(before))
}

func TestDiagnoseExplainsItsFileAndItsReportWithNoCluster(t *testing.T) {
	g, folder := NewWithT(t), t.TempDir()
	snapshot, report := filepath.Join(folder, "snapshot.json"), filepath.Join(folder, "report.json")
	serveReleases(t)
	_, want, _ := run(t, "diagnose", "-A", "--save", snapshot, "--report-json", report)
	t.Setenv("KUBECONFIG", filepath.Join(folder, "none"))
	for wantStatus, args := range map[int][]string{1: {"diagnose", "--from", snapshot}, 0: {"report", report}} {
		status, stdout, _ := run(t, args...)
		g.Expect(stdout).To(Equal(want))
		g.Expect(status).To(Equal(wantStatus))
	}
}

func TestWrongUseOfDiagnose(t *testing.T) {
	serveReleases(t)
	for want, args := range map[string][]string{
		"no release named shoe":             {"shoe"},
		"give its name alone":               {"sound/shop"},
		"cannot be the name of a namespace": {"-n", "../nodes"},
		`"absent" does not exist`:           {"--context", "absent"},
		"as it was saved":                   {"shop", "--from", "snapshot.json"},
		"testdata cannot be written":        {"--save", "testdata"},
	} {
		status, _, stderr := run(t, append([]string{"diagnose"}, args...)...)
		NewWithT(t).Expect(stderr).To(ContainSubstring(want))
		NewWithT(t).Expect(status).To(Equal(2))
	}
}

func TestAsAHelmPluginDiagnoseTakesTheFlagsThatHelmKeeps(t *testing.T) {
	g := NewWithT(t)
	serveReleases(t)
	t.Setenv("HELM_KUBECONTEXT", "other")
	t.Setenv("HELM_NAMESPACE", "broken")
	_, _, stderr := run(t, "diagnose")
	g.Expect(stderr).To(Equal("Reading namespace sound of context staging.\n"))
	t.Setenv("HELM_PLUGIN_NAME", "seatrial")
	_, _, stderr = run(t, "diagnose")
	g.Expect(stderr).To(Equal("Reading namespace broken of context other.\n"))
}
