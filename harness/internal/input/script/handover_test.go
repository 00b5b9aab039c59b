package script_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

func TestOnlyHelmTakesAStoredReleaseOverWithoutDeploying(t *testing.T) {
	check := func(from, to string, action result.Action) error {
		return script.CheckHandOver(engine.ParseID(from), engine.ParseID(to), action)
	}
	g := NewWithT(t)
	g.Expect(check("argocd", "flux", result.Redeploy)).To(Succeed())
	g.Expect(check("helm3", "helm4", result.Rollback)).To(Succeed())
	g.Expect(check("flux", "helm@4.2.0", result.Uninstall)).To(Succeed())
	g.Expect(check("helm3", "flux", result.Uninstall)).To(MatchError(ContainSubstring("let it upgrade or redeploy first")))
	g.Expect(check("argocd", "helm3", result.Test)).To(MatchError(ContainSubstring("let it upgrade or redeploy first")))
	g.Expect(check("argocd@3.2.11", "argocd@3.3.0", result.Upgrade)).To(MatchError(ContainSubstring("one version of a controller")))
}

func TestRevisionsFollowTheEngines(t *testing.T) {
	for _, c := range []struct{ own, steps, want string }{
		{"helm4", "{install: {}, engine: helm3}, {upgrade: {}}, {rollback: {}}", "[1 2 3]"},
		{"helm4", "{install: {}, engine: argocd}, {upgrade: {}}, {rollback: {}}, {upgrade: {}}", "[1 1 skipped 2]"},
		{"helm3", "{install: {}}, {interrupt: {}}, {redeploy: {}}", "[1 4 5]"},
		{"flux", "{install: {}}, {interrupt: {}}", "[1 3]"},
		{"helm3", "{interrupt: {}}, {upgrade: {}}", "[1 2]"},
		{"flux", "{install: {}, engine: helm3}, {uninstall: {}}", "[1 skipped]"},
	} {
		var revisions []string
		for _, step := range mustPlan(t, "steps: ["+c.steps+"]").On(engine.ParseID(c.own)).Steps {
			if revisions = append(revisions, fmt.Sprint(step.Revision)); step.Skipped != "" {
				revisions[len(revisions)-1] = "skipped"
			}
		}
		NewWithT(t).Expect(fmt.Sprint(revisions)).To(Equal(c.want), c.steps)
	}
}

func TestAStepReusesTheReleaseThatHelmHasStored(t *testing.T) {
	for _, c := range []struct{ own, steps, want string }{
		{"helm3", "{install: {}}, {upgrade: {}}", "[0 0]"},
		{"helm3+reuse", "{install: {}}, {upgrade: {}}, {test: {}}, {redeploy: {}}", "[0 1 0 2]"},
		{"helm4+reuse", "{install: {}}, {upgrade: {}}, {rollback: {}}, {upgrade: {}}", "[0 1 0 3]"},
		{"helm4+reuse", "{install: {}}, {uninstall: {}}, {install: {}}", "[0 0 0]"},
		{"helm4+reuse", "{install: {}, engine: flux}, {upgrade: {}}", "[0 1]"},
		{"helm4+reuse", "{install: {}, engine: argocd}, {upgrade: {}}", "[0 0]"},
	} {
		var reused []int
		for _, step := range mustPlan(t, "steps: ["+c.steps+"]").On(engine.ParseID(c.own)).Steps {
			if reused = append(reused, 0); step.Reuses != nil {
				reused[len(reused)-1] = step.Reuses.Revision
			}
		}
		NewWithT(t).Expect(fmt.Sprint(reused)).To(Equal(c.want), c.steps)
	}
}

func TestARunNeedsEveryEngineOfItsSteps(t *testing.T) {
	p := mustPlan(t, "steps: [{install: {}, engine: helm3}, {redeploy: {}}, {interrupt: {}}, {uninstall: {}, engine: helm3}]")
	NewWithT(t).Expect(fmt.Sprint(p.Engines(engine.ParseID("flux+legacy")))).To(Equal("[flux+legacy helm3 flux-model+legacy]"))
}
