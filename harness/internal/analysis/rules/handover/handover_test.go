package handover_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	app      timeline.Ref = "Deployment/app"
	settings timeline.Ref = "ConfigMap/settings"
	seed     timeline.Ref = "Job/seed"
	checksum              = "spec.template.metadata.annotations.checksum"

	workload = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {template: {metadata: {annotations: {checksum: a}}}}}\n---\n"
)

func configMap(annotations, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, annotations: {%s}}, data: {%s}}\n---\n", annotations, data)
}

func hook(events, policy string) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: seed, annotations: {helm.sh/hook: %q, helm.sh/hook-delete-policy: %q}}}\n---\n", events, policy)
}

func toArgoCD() *facts.HandOver {
	return &facts.HandOver{
		From: "helm3", To: "argocd", Now: true, Manager: "argocd-controller", FormerManagers: []string{"helm"},
		LosesLookup: true, RunsInstallHooks: true, LosesInventory: true, KeepsFields: true,
	}
}

func takeOver(t *testing.T, before, after string) *analysistest.Builder {
	b := analysistest.Step(t, result.Upgrade, after).UnderArgoCD().Previously(before)
	b.HandOver = toArgoCD()
	return b
}

func saying(severity result.Severity, text string) OmegaMatcher {
	return ConsistOf(And(HaveField("Severity", severity), HaveField("Message", ContainSubstring(text))))
}

func TestHandoverRollout(t *testing.T) {
	const id = "handover-rollout"
	g, b := NewWithT(t), takeOver(t, workload, workload).Changed(app, checksum)
	b.HandOver.PodTemplates = map[timeline.Ref]facts.TemplateChange{app: {}}
	g.Expect(b.Findings(id)).To(BeEmpty(), "no pod was replaced")
	g.Expect(b.Event(timeline.Event{Object: app, Verb: timeline.Rolled}).Findings(id)).To(saying(result.Warning, "helm3 would have left them running"))

	b.HandOver.PodTemplates[app] = facts.TemplateChange{ByChart: true}
	g.Expect(b.Findings(id)).To(BeEmpty(), "the chart asked for it")
	b.HandOver.PodTemplates[app] = facts.TemplateChange{ByChart: true, ByEngine: []string{checksum}}
	g.Expect(b.Findings(id)).To(saying(result.Warning, "with an unchanged chart too"))

	p := analysistest.Plan(t, "argocd", result.Upgrade, workload).After(workload)
	p.HandOver = b.HandOver
	g.Expect(p.Predictions(id)).To(saying(result.Warning, checksum))
	clear(b.HandOver.PodTemplates)
	g.Expect(append(b.Findings(id), p.Predictions(id)...)).To(BeEmpty(), "Helm would have replaced them too")
}

func TestHandoverKeepsField(t *testing.T) {
	const id = "handover-keeps-field"
	before, after := configMap("", "a: x, b: z"), configMap("", "a: x")
	g, b := NewWithT(t), takeOver(t, before, after).Claims(result.Succeeded, "")
	g.Expect(b.Findings(id)).To(BeEmpty())
	b.HandOver.Kept = []facts.KeptFields{{
		Holder: facts.Holder{Object: settings, Resource: "configmaps", Namespace: "ns", Manager: "helm"}, Paths: []string{"data.b"}, Pointers: []string{"/data/b"},
	}}
	g.Expect(b.Findings(id)).To(ConsistOf(HaveField("Fix", HaveSuffix(`kubectl patch configmaps settings -n ns --type=json -p '[{"op":"remove","path":"/data/b"}]'`))))

	predicted := func(from, to, before, after string) []result.Finding {
		p := analysistest.Plan(t, to, result.Upgrade, after).AfterEngine(from, before)
		p.HandOver = toArgoCD()
		return p.Predictions(id)
	}
	g.Expect(predicted("helm3", "argocd", before, after)).To(saying(result.Warning, "data.b"))
	g.Expect(predicted("helm4", "flux", before, after)).To(saying(result.Warning, "data.b"))
	g.Expect(predicted("helm3", "helm4+ssa", before, after)).To(BeEmpty(), "Helm 4 makes the fields of Helm 3 its own")

	const service = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {%s ports: [{port: 80}]}}"
	g.Expect(predicted("helm3", "argocd", fmt.Sprintf(service, "type: ClusterIP,"), fmt.Sprintf(service, ""))).To(BeEmpty(), "it is the default")
}

func TestHandoverSharesFields(t *testing.T) {
	const id = "handover-shares-fields"
	g, b := NewWithT(t), takeOver(t, workload, workload).Claims(result.Succeeded, "")
	g.Expect(b.Findings(id)).To(BeEmpty())
	b.HandOver.Shared = []facts.Holder{{Object: app, Resource: "deployments.apps", Namespace: "ns", Manager: "helm", Entry: 1}}
	g.Expect(b.Findings(id)).To(ConsistOf(HaveField("Fix", HaveSuffix(
		`'[{"op":"test","path":"/metadata/managedFields/1/manager","value":"helm"},{"op":"remove","path":"/metadata/managedFields/1"}]'`))))
}

func TestHandoverOrphan(t *testing.T) {
	const id = "handover-orphan"
	g, b := NewWithT(t), takeOver(t, workload+configMap("", ""), workload).Claims(result.Succeeded, "")
	g.Expect(b.Findings()).To(ConsistOf(And(HaveField("ID", id), HaveField("Objects", ConsistOf(settings)))))
	g.Expect(b.Deleted(settings).Findings(id)).To(BeEmpty())
	g.Expect(takeOver(t, workload+configMap("helm.sh/resource-policy: keep", ""), workload).Claims(result.Succeeded, "").Findings(id)).To(BeEmpty())
}

func TestOwnershipRefusedIsPredictedOfHelmAlone(t *testing.T) {
	for name, count := range map[string]int{"helm3": 1, "helm4": 1, "flux": 0} {
		p := analysistest.Plan(t, name, result.Upgrade, workload).After(workload)
		p.HandOver = &facts.HandOver{From: "argocd", To: name, Now: true, Installs: true}
		NewWithT(t).Expect(p.Predictions("ownership-refused")).To(HaveLen(count), name)
	}
}

func TestAnotherRulesFindingIsACostOnlyIfTheFormerEngineHadNone(t *testing.T) {
	const id, cost = "install-hook-reran", "This is a cost of the hand-over from helm3 to argocd."
	chart := hook("post-install", "before-hook-creation")
	g, b := NewWithT(t), takeOver(t, chart, chart).Created(seed)
	g.Expect(b.Findings(id)).To(saying(result.Warning, cost))
	b.HandOver.Now = false
	g.Expect(b.Findings(id)).To(ConsistOf(HaveField("Message", Not(ContainSubstring(cost)))))
	b.HandOver = &facts.HandOver{From: "kubectl", To: "helm4", Now: true, Installs: true}
	g.Expect(b.Findings(id)).To(ConsistOf(HaveField("Message", And(HaveSuffix("takes it over with an install."), Not(ContainSubstring("Argo CD"))))))
}
