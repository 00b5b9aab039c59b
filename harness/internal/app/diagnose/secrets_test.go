package diagnose_test

import (
	"encoding/base64"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/internal/redact/redacttest"
)

func TestNeitherAReportNorASnapshotShowsACredentialOrLosesWhatIsBesideIt(t *testing.T) {
	for seed := range 2 * redacttest.Holders {
		leak := redacttest.Draw(1000 + seed)
		t.Run("", func(t *testing.T) {
			t.Parallel()
			g, c := NewWithT(t), newCluster(t)
			c.install("shop", leak.Objects...)
			snapshot, err := c.read("shop", "prod")
			g.Expect(err).NotTo(HaveOccurred())
			report, err := diagnose.Report(snapshot)
			g.Expect(err).NotTo(HaveOccurred())
			file, err := diagnose.Save(snapshot)
			g.Expect(err).NotTo(HaveOccurred())
			outputs := redacttest.Formats(t, report)
			outputs["snapshot"] = string(file)

			leak.ExpectHidden(t, outputs)
			g.Expect(outputs["JSON"]).To(ContainSubstring(redacttest.Kept), "%s", leak)
			g.Expect(outputs["snapshot"]).To(And(ContainSubstring(redacttest.Kept), Not(ContainSubstring(`"concluded"`))), "%s", leak)
		})
	}
}

func TestWhatAHelmReleaseTakesFromASecretOfItsOwnNamespaceIsHidden(t *testing.T) {
	c := newCluster(t)
	values := base64.StdEncoding.EncodeToString([]byte("account: 440918273\nport: 5432"))
	c.Put("flux-system", "{apiVersion: v1, kind: Secret, metadata: {name: given}, data: {values.yaml: "+values+"}}")
	c.helmRelease("valuesFrom: [{kind: Secret, name: given}]", condition("Ready", "False", "InstallFailed", "refused 4.40918273e+08 and 5432"))
	NewWithT(t).Expect(asJSON(t, c.report("web", "flux-system"))).To(And(ContainSubstring("refused [secret] and 5432"), Not(ContainSubstring("40918273"))))
}
