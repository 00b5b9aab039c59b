package analysis_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestOutOfSyncNamesTheManagerThatChangedTheField(t *testing.T) {
	e := recorded(t, "patch-reverted-by-reconciler.flux", 5)
	e.OutOfSync = []timeline.Ref{"Deployment/service"}
	NewWithT(t).Expect(analysis.Findings(facts.Of(e))).To(ContainElement(And(
		HaveField("ID", "out-of-sync"), HaveField("Message", MatchRegexp(`Manager config-reconciler has changed \S+\[CACHE_URL\].value`)),
	)))
}
