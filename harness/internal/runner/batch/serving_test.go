package batch

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

// olderArgoCD is a machine on which only 3.2 can be had.
type olderArgoCD struct{ Environment }

func (olderArgoCD) Serving(_ context.Context, id engine.ID) (engine.ID, string) {
	if id.Family != engine.ArgoCD {
		return id, ""
	}
	id.Served = "3.2.11"
	return id, "it is 3.2.11"
}

func TestAJobIsPlannedForTheReleaseThatServesIt(t *testing.T) {
	g, argo := NewWithT(t), engine.ParseID("argocd")
	steps := []script.Step{{Action: result.Install}, {Action: result.Upgrade, Engine: argo}}
	b := &Batch{Env: olderArgoCD{}}
	for own, installsWithHelm4 := range map[string]bool{"argocd": false, "helm4": true} {
		j := b.servedJob(t.Context(), Entry{Script: &script.Script{Steps: steps}, Choice: registry.Choice{ID: engine.ParseID(own)}})
		g.Expect(j.run.Script.Steps).To(HaveExactElements(HaveField("Helm4", installsWithHelm4), HaveField("Helm4", false)), own)
		g.Expect(j.run.EngineID.String()).To(Equal(own))
		g.Expect(j.note).To(Equal("it is 3.2.11"))
	}
	g.Expect(steps[1].Engine).To(Equal(argo), "other runs share the script")
}
