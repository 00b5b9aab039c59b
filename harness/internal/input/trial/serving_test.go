package trial

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

func TestATrialIsPlannedOnceForTheReleaseThatServesIt(t *testing.T) {
	older := func(id engine.ID) (engine.ID, string) {
		if id.Family != engine.ArgoCD {
			return id, ""
		}
		id.Served = "3.2.11"
		return id, "it is 3.2.11"
	}
	g, argo := NewWithT(t), engine.ParseID("argocd")
	steps := []script.Step{{Action: result.Install}, {Action: result.Upgrade, Engine: argo}}
	for own, installsWithHelm4 := range map[string]bool{"argocd": false, "helm4": true} {
		served := Trial{Script: &script.Script{Steps: steps}, Choice: registry.Choice{ID: engine.ParseID(own)}}.ServedBy(older).ServedBy(nil)
		for i, want := range []bool{installsWithHelm4, false} {
			id := Options{}.ScriptOf(served).Steps[i].EngineOr(served.Choice.ID)
			g.Expect(registry.Semantics(id).Helm4).To(Equal(want), own)
		}
		g.Expect(served.Choice.ID.String()).To(Equal(own))
		g.Expect(served.EngineNote).To(Equal("it is 3.2.11"))
	}
	g.Expect(steps[1].Engine).To(Equal(argo), "other runs share the script")
}
