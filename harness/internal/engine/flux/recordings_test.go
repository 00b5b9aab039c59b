package flux_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/result"
)

func TestRecordedStatusesGiveTheirClaimAtTheEndAndNoSooner(t *testing.T) {
	recordings := os.DirFS("../../../../fixtures/recordings")
	names, err := fs.Glob(recordings, "*.json")
	NewWithT(t).Expect(names, err).NotTo(BeEmpty())
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			recorded, err := recording.Read(recordings, name)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(recorded.Engine).To(MatchRegexp(`^flux(\+|$)`), "only the real controller's runs belong here")
			// Another engine took the steps before a hand-over.
			taken := slices.IndexFunc(recorded.Steps, func(step recording.Step) bool { return step.Evidence != nil && step.Evidence.HandOver != nil })
			for _, step := range recorded.Steps[max(0, taken):] {
				if step.Evidence == nil || step.Evidence.Claim == "" {
					continue
				}
				g.Expect(step.Statuses).NotTo(BeEmpty())
				var outcome engine.Outcome
				for _, encoded := range step.Statuses {
					g.Expect(outcome.Claim).To(BeEmpty())
					var status flux.Status
					g.Expect(json.Unmarshal(encoded, &status)).To(Succeed())
					outcome, err = flux.Verdict(status)
					g.Expect(err).NotTo(HaveOccurred())
				}
				want := step.Evidence.Claim
				if by := step.Evidence.StuckBy; by == result.Proved || by == result.NoProgress {
					want = "" // it was ended while it still waited
				}
				g.Expect(outcome.Claim).To(Equal(want))
				if want != "" {
					g.Expect(outcome).To(And(HaveField("Message", step.Evidence.Message), HaveField("Undone", step.Evidence.Undone)))
				}
			}
		})
	}
}
