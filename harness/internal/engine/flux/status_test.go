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
		return Verdict(StatusOf(&release))
	}
	g := NewWithT(t)
	const installed = `status: "True", reason: InstallSucceeded`
	g.Expect(verdict("1", "first", installed)).To(HaveField("Claim", result.Succeeded))
	g.Expect(verdict("2", "first", installed)).To(HaveField("Claim", BeEmpty()))
	g.Expect(verdict("1", "second", installed)).To(HaveField("Claim", BeEmpty()))
	g.Expect(verdict("1", "first", `status: "False", reason: ArtifactFailed, message: "context deadline exceeded"`)).
		Error().To(MatchError(ContainSubstring("could not fetch the chart")))
	g.Expect(verdict("1", "first", `status: "False", reason: ArtifactFailed, message: 'could not get Source object: ExternalArtifact "app" not found'`)).
		To(HaveField("Claim", BeEmpty()))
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

func TestTheCauseOfAFailureIsReleasedOnlyAfterARemediation(t *testing.T) {
	released := Condition{Status: "False", Reason: helmv2.UpgradeFailedReason, Message: "upgrade failed"}
	rolledBack := Condition{Status: "True", Reason: helmv2.RollbackSucceededReason}
	notRolledBack := Condition{Status: "False", Reason: helmv2.RollbackFailedReason}
	denied := Condition{Status: "False", Reason: "AccessDenied", Message: "no cross-namespace reference"}
	for name, c := range map[string]struct {
		conditions map[string]Condition
		want       Reading
	}{
		"rolled back": {
			map[string]Condition{"Ready": {Status: "False", Reason: rolledBack.Reason}, "Released": released, "Remediated": rolledBack},
			Reading{State: Failed, Cause: released, Undone: true},
		},
		"the rollback failed too": {
			map[string]Condition{"Ready": notRolledBack, "Released": released, "Remediated": notRolledBack},
			Reading{State: Failed, Cause: released},
		},
		"Released is of an earlier attempt": {
			map[string]Condition{"Ready": denied, "Released": released},
			Reading{State: Failed, Cause: denied},
		},
	} {
		NewWithT(t).Expect(Status{Conditions: c.conditions}.Read()).To(Equal(c.want), name)
	}
}
