package script_test

import (
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

func handOver(p *script.Script, own string, index int) *facts.HandOver {
	id := engine.ParseID(own)
	return p.On(id).HandOver(id, index, "ns", chart.Capabilities{Kubernetes: "1.34.0"})
}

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

func TestWhatIsLostDependsOnBothEngines(t *testing.T) {
	for engines, want := range map[[2]string]facts.HandOver{
		{"helm3", "helm4"}:    {},
		{"helm3", "flux"}:     {},
		{"helm4", "flux"}:     {KeepsFields: true},
		{"helm3", "argocd"}:   {LosesLookup: true, RunsInstallHooks: true, LosesInventory: true, KeepsFields: true},
		{"argocd", "helm3"}:   {Installs: true, LosesInventory: true, KeepsFields: true},
		{"kubectl", "argocd"}: {RunsInstallHooks: true},
	} {
		h := *handOver(mustPlan(t, "steps: [{install: {}, engine: "+engines[0]+"}, {upgrade: {}}]"), engines[1], 1)
		want.From, want.To, want.Now, want.Manager, want.FormerManagers, want.PodTemplates = engines[0], engines[1], true, h.Manager, h.FormerManagers, h.PodTemplates
		NewWithT(t).Expect(h).To(Equal(want))
	}
}

func TestAHandOverLastsUntilTheUninstall(t *testing.T) {
	g, p := NewWithT(t), mustPlan(t, `steps: [{install: {}, engine: helm3}, {upgrade: {}, engine: flux}, {hold: {for: 1s}}, {upgrade: {}}, {redeploy: {}},
		{uninstall: {}}, {install: {}}, {upgrade: {}}]`)
	for _, index := range []int{0, 2, 6, 7} {
		g.Expect(handOver(p, "argocd", index)).To(BeNil(), "step %d", index)
	}
	g.Expect(handOver(p, "argocd", 3)).To(And(HaveField("Now", true), HaveField("From", "flux")))
	g.Expect(handOver(p, "argocd", 4)).To(And(HaveField("Now", false), HaveField("FormerManagers", HaveExactElements("helm-controller", "helm"))))
}

func TestAnEnginesChangeToAPodIsToldFromTheCharts(t *testing.T) {
	const annotations = "spec.template.metadata.annotations."
	change := func(name string, values scenario.Values, own, version string) map[timeline.Ref]facts.TemplateChange {
		p, err := script.New(script.Files{Scenario: &scenario.Scenario{
			File: "s.yaml", FS: os.DirFS("../../../../charts"), Chart: name, Values: values,
			Steps: []scenario.Step{{Install: &scenario.Deploy{}, Engine: "helm3"}, {Upgrade: &scenario.Deploy{Version: version}}},
		}})
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return handOver(p, own, 1).PodTemplates
	}
	differs := func(byChart bool, fields ...string) OmegaMatcher {
		return HaveKeyWithValue(timeline.Ref("Deployment/app"), And(HaveField("ByChart", byChart), HaveField("ByEngine", ConsistOf(fields))))
	}
	g, values := NewWithT(t), scenario.Values{"drawsPassword": true, "showsVersion": true}
	g.Expect(change("handed-app", values, "helm4", "")).To(differs(false), "lookup keeps the password")
	g.Expect(change("handed-app", values, "helm4", "1.0.1")).To(differs(true))
	g.Expect(change("handed-app", values, "argocd", "1.0.1")).To(differs(true, annotations+"checksum/db"))
	g.Expect(change("handed-app", values, "flux+oci", "")).To(differs(false, annotations+"chart-version"))
	g.Expect(change("configured-app", scenario.Values{"rollBy": "random"}, "argocd", "")).To(BeEmpty(), "Helm would replace the pods too")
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

func TestARunNeedsEveryEngineOfItsSteps(t *testing.T) {
	p := mustPlan(t, "steps: [{install: {}, engine: helm3}, {redeploy: {}}, {interrupt: {}}, {uninstall: {}, engine: helm3}]")
	NewWithT(t).Expect(fmt.Sprint(p.Engines(engine.ParseID("flux+legacy")))).To(Equal("[flux+legacy helm3 flux-model+legacy]"))
}
