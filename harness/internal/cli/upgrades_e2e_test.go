//go:build e2e

package cli

import (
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
