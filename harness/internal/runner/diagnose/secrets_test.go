package diagnose_test

import (
	"testing"

	. "github.com/onsi/gomega"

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
			live, err := snapshot.Report()
			g.Expect(err).NotTo(HaveOccurred())
			file, err := snapshot.Save()
			g.Expect(err).NotTo(HaveOccurred())
			outputs := redacttest.Formats(t, live)
			outputs["snapshot"] = string(file)

			leak.ExpectHidden(t, outputs)
			g.Expect(outputs["JSON"]).To(ContainSubstring(redacttest.Kept), "%s", leak)
			g.Expect(outputs["snapshot"]).To(And(ContainSubstring(redacttest.Kept), Not(ContainSubstring(`"concluded"`))), "%s", leak)
		})
	}
}
