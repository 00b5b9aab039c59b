package handover

import (
	"os"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

func mustPlan(t *testing.T, steps string) *script.Script {
	parsed, err := scenariofile.Parse("s.yaml", []byte("{apiVersion: seatrial/v1, name: s, chart: handed-app, "+steps+"}"), os.DirFS("../../../../charts"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	p, err := script.New(script.Files{Scenario: parsed[0]})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return p
}

func handOver(p *script.Script, own string, index int) *facts.HandOver {
	id := engine.ParseID(own)
	return Of(p.On(id), id, index, "ns", render.For("1.34.0"))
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

func TestAHandOverIsRenderedWithTheApplicationsOwnKubernetes(t *testing.T) {
	g := NewWithT(t)
	loaded, err := chart.LoadFS(fstest.MapFS{
		"a/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: a, version: 1.0.0}")},
		"a/templates/a.yaml": {Data: []byte("{kind: Deployment, metadata: {name: a}, spec: {template: {minor: v{{ .Capabilities.KubeVersion.Minor }} }}}")},
	}, "a")
	g.Expect(err).NotTo(HaveOccurred())
	release := chart.Release{Chart: loaded, Revision: 1, Settings: chart.Settings{Application: []byte(`{"source": {"helm": {"kubeVersion": "1.29"}}}`)}}
	changes := templateChanges(release, release, engine.ParseID("helm4"), engine.ParseID("argocd"), render.For("1.34.0"))
	g.Expect(changes).To(ConsistOf(HaveField("ByEngine", ConsistOf("spec.template.minor"))))
}
