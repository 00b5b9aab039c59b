package flux

import (
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/engine"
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
					var status Status
					g.Expect(json.Unmarshal(encoded, &status)).To(Succeed())
					outcome, err = Verdict(status)
					g.Expect(err).NotTo(HaveOccurred())
				}
				want := step.Evidence.Claim
				if by := step.Evidence.StuckBy; by == result.Proved || by == result.NoProgress {
					want = "" // it was ended while it still waited
				}
				g.Expect(outcome.Claim).To(Equal(want))
			}
		})
	}
}

func TestAStatusFromBeforeTheRequestIsNoAnswer(t *testing.T) {
	verdict := func(generation, requested, ready string) (engine.Outcome, error) {
		var release helmv2.HelmRelease
		NewWithT(t).Expect(yaml.Unmarshal([]byte(`
metadata: {generation: `+generation+`, annotations: {reconcile.fluxcd.io/requestedAt: `+requested+`}}
status: {observedGeneration: 1, lastHandledReconcileAt: first, conditions: [{type: Ready, observedGeneration: 1, `+ready+`}]}`), &release)).To(Succeed())
		return Verdict(statusOf(&release))
	}
	g := NewWithT(t)
	const installed = `status: "True", reason: InstallSucceeded`
	g.Expect(verdict("1", "first", installed)).To(HaveField("Claim", result.Succeeded))
	g.Expect(verdict("2", "first", installed)).To(HaveField("Claim", BeEmpty()))
	g.Expect(verdict("1", "second", installed)).To(HaveField("Claim", BeEmpty()))
	g.Expect(verdict("1", "first", `status: "False", reason: ArtifactFailed, message: "context deadline exceeded"`)).
		Error().To(MatchError(ContainSubstring("could not fetch the chart")))
}

func TestAFaultOfTheAPIServerIsNoClaim(t *testing.T) {
	g := NewWithT(t)
	for _, stored := range []bool{false, true} {
		verdict := func(message string) (engine.Outcome, error) {
			conditions := map[string]Condition{"Ready": {Status: "False", Reason: helmv2.InstallFailedReason, Message: message}}
			if stored {
				conditions["Stalled"] = Condition{Status: "True"}
			}
			return Verdict(Status{Handled: true, Observed: stored, Stored: stored, Conditions: conditions})
		}
		g.Expect(verdict("Helm install failed: etcdserver: request timed out")).Error().To(MatchError(ContainSubstring("the API server failed")))
		g.Expect(verdict(`Internal error occurred: failed calling webhook "a.example.com": context deadline exceeded`)).To(HaveField("Claim", result.Failed))
	}
}
