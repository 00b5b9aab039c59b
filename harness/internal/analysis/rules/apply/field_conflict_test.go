package apply_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

// conflicting lists the engines for which a conflict is predicted, each with its severity. With no former engine, each upgrades its own.
func conflicting(t *testing.T, former, before, after string) string {
	var found []string
	for name := range strings.FieldsSeq("helm3 helm4+ssa flux argocd+ssa kubectl kubectl+ssa") {
		p := analysistest.Plan(t, name, result.Upgrade, after).After(before)
		if former != "" {
			p.AfterEngine(former, before)
		}
		for _, f := range p.Predictions("field-conflict") {
			found = append(found, name+":"+string(f.Severity))
		}
	}
	return strings.Join(found, " ")
}

const sureConflict, likelyConflict = "helm4+ssa:error kubectl+ssa:error", "helm4+ssa:warning kubectl+ssa:warning"

func TestAControllerOwnsAFieldThatTheChartSets(t *testing.T) {
	scaled := func(replicas, bounds string) string {
		return deploymentOf(replicas, "") + `---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a},
 spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: db}, ` + bounds + "}}"
	}
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, %s}\n---\n"
	aggregated := func(rules string) string {
		return fmt.Sprintf(role, "metadata: {name: all}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}"+rules)
	}
	part := fmt.Sprintf(role, `metadata: {name: part, labels: {a: b}}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`)
	webhook := func(bundle string) string {
		return `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration,
			metadata: {name: a, annotations: {cert-manager.io/inject-ca-from: a/b}}, webhooks: [{name: a.example.com, sideEffects: None,
			admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}` + bundle + "}}]}"
	}
	for chart, want := range map[string]string{
		scaled("replicas: 1, ", "minReplicas: 2, maxReplicas: 5"): sureConflict,
		scaled("replicas: 2, ", "minReplicas: 2, maxReplicas: 5"): likelyConflict,
		scaled("replicas: 2, ", "minReplicas: 2, maxReplicas: 2"): "",
		scaled("replicas: 0, ", "minReplicas: 2, maxReplicas: 5"): "",
		scaled("", "minReplicas: 2, maxReplicas: 5"):              "",
		aggregated(", rules: []") + part:                          sureConflict,
		aggregated(", rules: []"):                                 likelyConflict,
		aggregated("") + part:                                     "",
		webhook(", caBundle: Cg=="):                               likelyConflict,
		webhook(""):                                               "",
	} {
		NewWithT(t).Expect(conflicting(t, "", chart, chart)).To(Equal(want), chart)
	}
}

func TestTheFormerEngineOwnsAFieldThatChanges(t *testing.T) {
	g, before, after := NewWithT(t), objectOf("ConfigMap", "data: {a: one}"), objectOf("ConfigMap", "data: {a: two}")
	for former, want := range map[string]string{
		"helm3": "kubectl+ssa:error", "helm4": "kubectl+ssa:error", "flux": sureConflict, "argocd+ssa": sureConflict,
		// The API server lets kubectl take what last-applied-configuration holds.
		"argocd": "helm4+ssa:error", "kubectl": "helm4+ssa:error",
	} {
		g.Expect(conflicting(t, former, before, after)).To(Equal(want), former)
		g.Expect(conflicting(t, former, before, before)).To(BeEmpty(), former)
	}
}

func TestAnEditByHandConflictsUntilTheObjectIsDeleted(t *testing.T) {
	g, chart := NewWithT(t), deploymentOf("replicas: 1, ", "")
	p := analysistest.Plan(t, "helm4", result.Upgrade, chart).After(chart)
	p.HandEdits = []facts.HandEdit{{Object: "Deployment/db", Patch: []byte(`{"spec": {"paused": true}}`), Manager: "person"}}
	g.Expect(p.Predictions("field-conflict")).To(BeEmpty())
	p.HandEdits[0].Patch = []byte(`{"spec": {"replicas": 2}}`)
	g.Expect(p.Predictions("field-conflict")).To(ConsistOf(And(says("spec.replicas of Deployment/db"), says("manager person"))))
	p.HandEdits = append(p.HandEdits, facts.HandEdit{Object: "Deployment/db"})
	g.Expect(p.Predictions("field-conflict")).To(BeEmpty())
}
