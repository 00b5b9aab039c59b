package manual

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
)

func TestARangeOfReleasesIsShownBesideTheDefault(t *testing.T) {
	g := NewWithT(t)
	scenarios, err := scenariofile.Load("earlier-hook-after-failure")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(Compatibility(scenarios, fstest.MapFS{})).To(And(
		ContainSubstring("| install | `helm@<3.19` | failed, `job-failed`; present: Secret/migrate | failed, `job-failed`; absent: Secret/migrate |\n"),
		ContainSubstring("|  | upgrade | ok | ok |  |  |\n"),
	))
}
