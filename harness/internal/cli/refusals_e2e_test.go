//go:build e2e

package cli

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/tools/refusals/compare"
)

// testRefusals is a sample of make soak PARTS=refusals.
func testRefusals(t *testing.T, config *rest.Config) {
	g := NewWithT(t)
	report, err := compare.Run(t.Context(), config, compare.Options{Seed: 1, Creates: 2000, Updates: 800})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(report.Print(t.Output())).To(Succeed())
	g.Expect(report.Check()).To(Succeed())
	for _, tally := range []compare.Tally{report.Creates(), report.Updates()} {
		g.Expect(tally.Kinds).To(BeNumerically(">=", 25))
		g.Expect(tally.Refused).To(BeNumerically("~", tally.Writes/2, tally.Writes/4), "the sample must hold both verdicts")
	}
}
