package judge_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/judge"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAFailureIsFalseOnlyWithTheNewReleaseInPlace(t *testing.T) {
	fresh := func() judge.Evidence { return recorded(t, "custom-resource-not-ready.flux", 2) }
	fires := ContainElement(HaveField("ID", "false-failure"))
	NewWithT(t).Expect(judge.Findings(fresh())).To(fires)
	for name, spoil := range map[string]func(*judge.Evidence){
		"an object is still the old one": func(e *judge.Evidence) { e.Unmet = map[timeline.Ref][]string{"Database/orders": {"spec.size"}} },
		"the engine has rolled back":     func(e *judge.Evidence) { e.Undone = true },
		"a post hook never ran": func(e *judge.Evidence) {
			e.Manifest = append(e.Manifest, manifest.Object{Ref: "Job/announce", HelmHooks: []string{"post-install"}})
		},
	} {
		e := fresh()
		spoil(&e)
		NewWithT(t).Expect(judge.Findings(e)).NotTo(fires, name)
	}
}
