package flux

import (
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/result"
)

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
