package handover_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

func interrupted(t *testing.T, chart string) *analysistest.Builder {
	b := analysistest.Step(t, result.Interrupt, chart)
	b.Interruption = &facts.Interruption{}
	return b
}

func TestReleasePending(t *testing.T) {
	const id = "release-pending"
	g, b := NewWithT(t), interrupted(t, workload).Deployed().Claims(result.Succeeded, "")
	g.Expect(b.Findings(id)).To(BeEmpty())
	for command, pending := range map[string]facts.Pending{
		"`helm rollback web 3 -n ns`": {Revision: 5, Status: "pending-upgrade", Deployed: 3},
		"`helm rollback web 1 -n ns`": {Revision: 2, Status: "pending-upgrade"},
		"`helm uninstall web -n ns`":  {Revision: 1, Status: "pending-install"},
	} {
		pending.Release, pending.Namespace = "web", "ns"
		b.Interruption.Pending = &pending
		g.Expect(b.Findings(id)).To(And(saying(result.Warning, pending.Status), ConsistOf(HaveField("Fix", ContainSubstring(command)))))
	}
	for name, count := range map[string]int{"helm3": 1, "helm@4.2.0": 1, "flux": 0, "argocd": 0} {
		g.Expect(analysistest.Plan(t, name, result.Interrupt, workload).After(workload).Predictions(id)).To(HaveLen(count), name)
	}
}

func TestHookLeftByInterrupt(t *testing.T) {
	const id, exists = "hook-left-by-interrupt", `jobs.batch "seed" already exists`
	g, faulty, fixed := NewWithT(t), hook("pre-upgrade", "hook-succeeded"), hook("pre-upgrade", "before-hook-creation,hook-succeeded")
	g.Expect(interrupted(t, faulty).Created(seed).Claims(result.Failed, exists).Findings(id)).To(saying(result.Error, "no later one can create it again"))
	g.Expect(interrupted(t, faulty).Created(seed).Claims(result.Failed, "job seed failed").Findings(id)).To(BeEmpty())
	g.Expect(interrupted(t, fixed).Created(seed).Claims(result.Failed, exists).Findings(id)).To(BeEmpty())

	for name, count := range map[string]int{"helm3": 1, "helm4+csa": 1, "helm4": 0, "argocd": 0} {
		g.Expect(analysistest.Plan(t, name, result.Interrupt, faulty).After(faulty).Predictions(id)).To(HaveLen(count), name)
		g.Expect(analysistest.Plan(t, name, result.Interrupt, fixed).After(fixed).Predictions(id)).To(BeEmpty(), name)
	}
}

func TestInstallHookMissed(t *testing.T) {
	const id = "install-hook-missed"
	g, b := NewWithT(t), interrupted(t, hook("post-install", "before-hook-creation")).Claims(result.Succeeded, "")
	g.Expect(b.Findings(id)).To(BeEmpty(), "an upgrade was killed")
	b.Interruption.OfInstall = true
	g.Expect(b.Findings(id)).To(saying(result.Warning, "has never run"))
	b.Created(seed)
	b.Earlier, b.Events = b.Events, nil
	g.Expect(b.Findings(id)).To(BeEmpty(), "it ran before the kill")
}
