//go:build e2e

package cli

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

// testWayBack has an upgrade whose pod never becomes ready, in the place of one that had data.
func testWayBack(t *testing.T) {
	out, report := checked(t, 1, charts+"mounted-data", "--engines", "helm3,flux-model,argocd", "--steps", "upgrade", "--watch", "0", "--upgrade-set", "secret=absent")
	g := NewWithT(t)
	g.Expect(out).To(And(ContainSubstring("rollback: the release recovered."), ContainSubstring("rollback: data kept in 1 of 1 volume.")))
	g.Expect(report.Runs).To(HaveEach(HaveField("Steps", HaveExactElements(
		HaveField("Reality", result.Healthy),
		And(HaveField("Claim", result.Stuck), HaveField("Requests", ConsistOf(HaveField("Down", true)))),
		And(HaveField("Recovers", true), HaveField("Claim", result.Succeeded), HaveField("Reality", result.Healthy)),
	))))
}

// testInitFromEarlier changes what the Job's name is a hash of, and runs the scenario that was written before.
func testInitFromEarlier(t *testing.T) {
	g, folder := NewWithT(t), t.TempDir()
	write := func(chart, version, word string) string {
		job := `{apiVersion: batch/v1, kind: Job, metadata: {name: "migrate-{{ sha256sum "` + word + `" | trunc 8 }}"},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: work, image: "seatrial.local/actor:v1", args: [work, --say=` + word + `]}]}}}}`
		g.Expect(os.MkdirAll(filepath.Join(folder, chart, "templates"), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(folder, chart, "Chart.yaml"), []byte("{apiVersion: v2, name: app, version: "+version+"}"), 0o600)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(folder, chart, "templates", "job.yaml"), []byte(job), 0o600)).To(Succeed())
		return filepath.Join(folder, chart)
	}
	file := filepath.Join(folder, "app.yaml")
	finish(t, 0, "init", write("app", "2.0.0", "two"), "--upgrade-from", write("old", "1.0.0", "one"), "--engines", "helm4", "--steps", "upgrade", "-o", file)
	g.Expect(os.ReadFile(file)).To(And(ContainSubstring("name: app-from-1-0-0"), ContainSubstring("chart: old"), ContainSubstring("Job/migrate-*")))
	write("app", "2.1.0", "three")
	finish(t, 0, "run", file, "--only", "app-from-1-0-0")
}
