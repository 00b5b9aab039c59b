package apply_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
)

const everyWayToApply = "helm3 helm4 helm4+csa flux flux@2.7 argocd argocd+ssa kubectl kubectl+ssa"

// refusing lists those of the engines for which an error is predicted: of an upgrade if there is something before, else of an install.
func refusing(t *testing.T, engines, before, rendered string) string {
	var names []string
	for name := range strings.FieldsSeq(engines) {
		p := analysistest.Plan(t, name, result.Install, rendered)
		if before != "" {
			p = analysistest.Plan(t, name, result.Upgrade, rendered).After(before)
		}
		if found := p.Predictions("invalid-manifest", "immutable-field"); len(found) > 0 {
			NewWithT(t).Expect(found).To(HaveLen(1), name)
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func TestWhoRefusesAGeneratedName(t *testing.T) {
	g := NewWithT(t)
	object := func(metadata string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-, %s}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: b}}", metadata)
	}
	for metadata, want := range map[string]string{
		"": "helm3 helm4 flux flux@2.7 argocd argocd+ssa kubectl kubectl+ssa",
		"annotations: {helm.sh/hook: pre-install}":                                             "helm3 helm4 helm4+csa flux flux@2.7 kubectl kubectl+ssa",
		"annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}": "helm4 flux kubectl kubectl+ssa",
		"annotations: {helm.sh/hook: test}":                                                    "flux kubectl kubectl+ssa",
		"name: a":                                                                              "helm4 helm4+csa flux",
	} {
		g.Expect(refusing(t, everyWayToApply, "", object(metadata))).To(Equal(want), metadata)
	}
	g.Expect(refusing(t, "helm4+csa", object(""), object(""))).To(Equal("helm4+csa"))
	g.Expect(analysistest.Plan(t, "argocd", result.Install, object("annotations: {argocd.argoproj.io/hook: PreSync}")).Predictions()).To(BeEmpty())
}

func TestARepeatedPortIsRefusedOnTheServerAndReportedElsewhere(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a,
		ports: [{name: web, containerPort: 80}, {name: metrics, containerPort: 80}]}]}}`
	g, told := NewWithT(t), ConsistOf(And(isAt(result.Warning), says(`lists "80/TCP" twice`)))
	g.Expect(refusing(t, everyWayToApply, "", pod)).To(Equal("helm4 flux argocd+ssa kubectl+ssa"))
	for _, name := range []string{"helm3", "helm4+csa", "flux@2.7", "argocd", "kubectl"} {
		g.Expect(analysistest.Plan(t, name, result.Install, pod).Predictions("tolerated-flaw")).To(told, name)
	}
	g.Expect(analysistest.Step(t, result.Install, pod).Deployed().Claims(result.Succeeded, "").Findings("tolerated-flaw")).To(told)
}

func TestAPatchFromTheClientRemovesANull(t *testing.T) {
	g := NewWithT(t)
	limited := func(limits string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},
			spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 100m}, limits: {` + limits + `}}}]}}}}`
	}
	g.Expect(refusing(t, everyWayToApply, "", limited("cpu: null"))).To(Equal("helm3 helm4 helm4+csa flux flux@2.7 argocd+ssa kubectl+ssa"))
	g.Expect(refusing(t, everyWayToApply, limited("cpu: 1"), limited("cpu: null"))).To(Equal("helm4 flux argocd+ssa kubectl+ssa"))
	g.Expect(refusing(t, everyWayToApply, "", limited("cpu: 50m, memory: null"))).To(Equal(everyWayToApply))
	g.Expect(analysistest.Plan(t, "helm3", result.Install, limited("cpu: null")).Predictions()).To(ConsistOf(advises("whose value is null")))
}

func TestArgoCDReplacesABindingOnlyWhereItReconcilesIt(t *testing.T) {
	g := NewWithT(t)
	binding := func(role, options string) string {
		return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: %s},
			metadata: {name: a, annotations: {argocd.argoproj.io/sync-options: %q}}}`, role, options)
	}
	const engines = "argocd argocd+ssa argocd@3.2+ssa argocd@3.3.12+ssa argocd@3.3.13+ssa argocd@3.4.4+ssa argocd@3.4+ssa"
	g.Expect(refusing(t, engines, binding("a", ""), binding("b", ""))).To(Equal("argocd+ssa argocd@3.3.13+ssa argocd@3.4+ssa"))
	for options, want := range map[string]string{
		"ServerSideApply=true": "argocd argocd+ssa", "ServerSideApply=false": "", "Replace=true": "argocd argocd+ssa", "Force=true,Replace=true": "",
	} {
		g.Expect(refusing(t, "argocd argocd+ssa", binding("a", options), binding("b", options))).To(Equal(want), options)
	}
	g.Expect(refusing(t, everyWayToApply, "", binding("a", "Force=true"))).To(Equal("argocd+ssa"))
	g.Expect(refusing(t, everyWayToApply, "", binding("a", "Force=true, ServerSideApply=true"))).To(Equal("argocd argocd+ssa"))
}

func TestARespectedDifferenceIsNoChange(t *testing.T) {
	store := func(version, service string) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {serviceName: %[2]s, %[3]s,
			volumeClaimTemplates: [{metadata: {name: data, labels: {chart: %[1]s}, annotations: {chart: %[1]s}}, spec: {%[4]s}}]}}`,
			version, service, podsOf("a", ""), claimOf("1Gi"))
	}
	const respect, claims = `"RespectIgnoreDifferences=true"`, `"jsonPointers": ["/spec/volumeClaimTemplates"]`
	for _, c := range []struct {
		option, entry, service string
		refused                bool
	}{
		{respect, `"group": "apps", "kind": "StatefulSet", ` + claims, "a", false},
		{respect, `"group": "*", "kind": "*", "name": "db", "namespace": "default", ` + claims, "a", false},
		{respect, `"group": "apps", "kind": "StatefulSet", "jqPathExpressions": [".spec.volumeClaimTemplates[]?.metadata.labels"]`, "a", false},
		{respect, `"group": "apps", "kind": "StatefulSet", ` + claims, "b", true},
		{respect, `"kind": "StatefulSet", ` + claims, "a", true},
		{respect, `"group": "apps", "kind": "StatefulSet", "name": "other", ` + claims, "a", true},
		{respect, `"group": "apps", "kind": "StatefulSet", "jsonPointers": ["/spec/replicas", "spec"], "jqPathExpressions": ["(", "error"]`, "a", true},
		{"", `"group": "apps", "kind": "StatefulSet", ` + claims, "a", true},
	} {
		p := analysistest.Plan(t, "argocd", result.Upgrade, store("v2", c.service)).After(store("v1", "a"))
		spec := fmt.Appendf(nil, `{"syncPolicy": {"syncOptions": [%s]}, "ignoreDifferences": [{%s}]}`, c.option, c.entry)
		p.Semantics = registry.SemanticsWith(engine.ParseID("argocd"), chart.Settings{Application: spec})
		NewWithT(t).Expect(len(p.Predictions("immutable-field")) > 0).To(Equal(c.refused), string(spec))
	}
}

func TestARespectedRandomValueIsNeitherReplacedNorOutOfSync(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: %s}}"
	g, p := NewWithT(t), analysistest.Plan(t, "argocd", result.Upgrade, fmt.Sprintf(secret, "b")).After(fmt.Sprintf(secret, "a"))
	p.Manifest[0].Random = []string{"data.password"}
	g.Expect(p.Predictions("secret-regenerated", "out-of-sync")).To(HaveLen(2))

	const spec = `{"syncPolicy": {"syncOptions": ["RespectIgnoreDifferences=true"]}, "ignoreDifferences": [{"kind": "Secret", "jsonPointers": ["/data/password"]}]}`
	p.Semantics = registry.SemanticsWith(engine.ParseID("argocd"), chart.Settings{Application: []byte(spec)})
	g.Expect(p.Predictions("secret-regenerated", "out-of-sync")).To(BeEmpty())
}
