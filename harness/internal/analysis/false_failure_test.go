package analysis_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAFailureIsFalseOnlyWithTheNewReleaseInPlace(t *testing.T) {
	fresh := func() facts.Evidence { return recorded(t, "custom-resource-not-ready.flux", 2) }
	hook, err := manifest.Parse("{kind: Job, metadata: {name: announce, annotations: {helm.sh/hook: post-install}}}", "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	fires := ContainElement(HaveField("ID", "false-failure"))
	NewWithT(t).Expect(analysis.Findings(facts.Of(fresh()))).To(fires)
	for name, spoil := range map[string]func(*facts.Evidence){
		"an object is still the old one": func(e *facts.Evidence) { e.Drifted = map[timeline.Ref][]string{"Database/orders": {"spec.size"}} },
		"the engine has rolled back":     func(e *facts.Evidence) { e.Undone = true },
		"a post hook never ran": func(e *facts.Evidence) {
			e.Manifest = append(e.Manifest, hook...)
		},
	} {
		e := fresh()
		spoil(&e)
		NewWithT(t).Expect(analysis.Findings(facts.Of(e))).NotTo(fires, name)
	}
}
