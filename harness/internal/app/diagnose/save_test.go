package diagnose_test

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func asJSON(t *testing.T, report *result.Report) string {
	text, err := json.Marshal(report)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func load(t *testing.T, text string) (*live.Snapshot, error) {
	file := filepath.Join(t.TempDir(), "snapshot.json")
	NewWithT(t).Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	return diagnose.Load(file)
}

// saved gives the file of a release whose Job has printed its password, and the report from the cluster.
func saved(t *testing.T) (file, report string) {
	g, c := NewWithT(t), newCluster(t)
	stored := revision("shop", 1, helmrelease.StatusDeployed, "Install complete", secret, failingJob)
	stored.Config = map[string]any{"customer": "a-private-value"}
	c.store(stored)
	c.create(secret, failingJob,
		`{apiVersion: v1, kind: Secret, metadata: {name: db, annotations: {kubectl.kubernetes.io/last-applied-configuration: an-earlier-password}}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: others}, data: {setting: a-neighbours-setting}}`)
	snapshot, err := c.read("shop", "prod")
	g.Expect(err).NotTo(HaveOccurred())
	found, err := diagnose.Report(snapshot)
	g.Expect(err).NotTo(HaveOccurred())
	text, err := diagnose.Save(snapshot)
	g.Expect(err).NotTo(HaveOccurred())
	return string(text), asJSON(t, found)
}

func TestNoSecretsValueReachesTheReportOrTheFile(t *testing.T) {
	file, report := saved(t)
	for _, text := range []string{file, report} {
		NewWithT(t).Expect(text).To(ContainSubstring("log: bad login [secret]"))
		for _, private := range []string{password, base64.StdEncoding.EncodeToString([]byte(password)), "a-private-value", "an-earlier-password", "a-neighbours-setting"} {
			NewWithT(t).Expect(text).NotTo(ContainSubstring(private))
		}
	}
}

func TestAFileGivesTheClustersReportHoweverItWasSaved(t *testing.T) {
	g := NewWithT(t)
	file, want := saved(t)
	g.Expect(file).NotTo(ContainSubstring(`"concluded"`), "the report is to come from the file's objects")
	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n")} {
		snapshot, err := load(t, text)
		g.Expect(err).NotTo(HaveOccurred())
		report, err := diagnose.Report(snapshot)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(asJSON(t, report)).To(MatchJSON(want))
	}
}

func TestOtherFilesAreRefusedWithTheReason(t *testing.T) {
	file, report := saved(t)
	for text, want := range map[string]string{
		"":                 "cut short",
		file[:len(file)/2]: "cut short",
		report:             "not a file that seatrial diagnose --save has written",
		"[]":               "not a file that seatrial diagnose --save has written",
		strings.Replace(file, "seatrial-snapshot/1", "seatrial-snapshot/2", 1): "use the seatrial that wrote it",
		strings.Replace(file, `"releases": [`, `"releases": [null,`, 1):        "damaged",
		strings.Replace(file, `"action": "install"`, `"action": 7`, 1):         "damaged",
	} {
		NewWithT(t).Expect(load(t, text)).Error().To(MatchError(And(ContainSubstring("snapshot.json"), ContainSubstring(want))))
	}
}

func TestAFileBeyondTheLimitIsRefused(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "large.json")
	g.Expect(os.WriteFile(file, nil, 0o600)).To(Succeed())
	g.Expect(os.Truncate(file, 129<<20)).To(Succeed())
	g.Expect(diagnose.Load(file)).Error().To(MatchError(ContainSubstring("limit of 128 MiB")))
}

// The files in testdata stand for those that users have stored. Never write them again.
func TestAStoredSnapshotKeepsItsDiagnosis(t *testing.T) {
	hookFirst := finding("hook-needs-later-resource", result.Error, HaveField("Objects", []timeline.Ref{"Job/migrate", "Secret/db"}))
	for name, want := range map[string]OmegaMatcher{
		"hook-needs-secret.flux":   answers(result.Stuck, result.Unhealthy, And(hookFirst, HaveField("Template", "templates/migrate.yaml"))),
		"hook-needs-secret.argocd": answers(result.Stuck, result.Unhealthy, hookFirst, finding("sync-never-ends", result.Warning)),
		"repeated-variable.helm4":  answers(result.Failed, result.Unhealthy, finding("invalid-manifest", result.Error, saying("LOG_LEVEL twice"))),
	} {
		g := NewWithT(t)
		snapshot, err := diagnose.Load(filepath.Join("testdata", name+".json"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(diagnose.Report(snapshot)).To(HaveField("Runs", ConsistOf(HaveField("Steps", ConsistOf(want)))), name)
	}
}
