package check

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

func findingsOf(run result.Run) (ids []string) {
	for _, step := range run.Steps {
		for _, finding := range step.Findings {
			ids = append(ids, finding.ID)
		}
	}
	return ids
}

func TestAVersionThatFluxAddsToIsLintedSo(t *testing.T) {
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "web/templates/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {v: "{{ .Chart.Version }}"}}}`,
		"flux.yaml": helmRelease("plain", "web", "") + strings.Replace(helmRelease("plus", "web", ""), "sourceRef", "reconcileStrategy: Revision, sourceRef", 1),
	})
	NewWithT(t).Expect(linted(t, here()).Runs).To(HaveExactElements(
		HaveField("Passed()", true), And(HaveField("Passed()", false), WithTransform(findingsOf, ContainElement("invalid-label"))),
	))
}

func TestCRDsThatAnInstallSkipsAreNotInstalled(t *testing.T) {
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "web/templates/a.yaml": "{apiVersion: example.test/v1, kind: Widget, metadata: {name: a}}",
		"web/crds/a.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.test}, " +
			"spec: {group: example.test, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true}]}}",
		"flux.yaml": helmRelease("creates", "web", "") + helmRelease("skips", "web", "install: {crds: Skip}"),
	})
	missing := WithTransform(findingsOf, ContainElement("missing-crd"))
	NewWithT(t).Expect(linted(t, here()).Runs).To(HaveExactElements(Not(missing), missing))
}

func TestAnApplicationsOwnKubernetesReachesItsTemplates(t *testing.T) {
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "argocd.yaml": strings.Replace(application, "path: web", "path: web, helm: {kubeVersion: '1.29', apiVersions: [example.test/v1]}", 1),
		"web/templates/a.yaml": `{{ if or (ne .Capabilities.KubeVersion.Minor "29") (not (.Capabilities.APIVersions.Has "example.test/v1")) }}{{ fail "no" }}{{ end }}`,
	})
	NewWithT(t).Expect(linted(t, here()).Runs).To(ConsistOf(And(HaveField("Error", ""), WithTransform(findingsOf, BeEmpty()))))
}

func TestHooksThatKustomizeSkipsAreNotLinted(t *testing.T) {
	for skips, want := range map[string]OmegaMatcher{"true": BeEmpty(), "false": ContainElement("invalid-label")} {
		workspace(t, map[string]string{
			"argocd.yaml": application, "web/kustomization.yaml": "helmCharts: [{name: own, skipHooks: " + skips + "}]", "web/charts/own/Chart.yaml": "1.0.0",
			"web/charts/own/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {a: 'b c'}, annotations: {helm.sh/hook: pre-install}}}",
		})
		NewWithT(t).Expect(linted(t, here()).Runs).To(ConsistOf(And(HaveField("Error", ""), WithTransform(findingsOf, want))))
	}
}

func TestARemoteBaseThatIsLeftOutIsNoPass(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "apps/flux.yaml": helmRelease("own", "web", ""),
		"apps/kustomization.yaml": "resources: [flux.yaml, 'https://example.invalid/more.yaml']",
	})
	g.Expect(linted(t, here()).Runs).To(HaveExactElements(And(HaveField("Error", ""), Satisfy(report.IsInconclusive)), HaveField("Passed()", true)))
	write(t, map[string]string{".seatrial.yaml": "{apiVersion: seatrial/v1, rules: [{chart: apps remote base, skip: {reason: only CRDs}}]}"})
	g.Expect(linted(t, here()).Runs).To(HaveExactElements(HaveField("Skipped", "only CRDs"), HaveField("Skipped", "")))
}

func TestAPatternKeepsADefinitionWhoseReleasesAreNotKnown(t *testing.T) {
	c := Check{options: batch.Options{Only: []string{"shop*"}}}
	broken := &release.Release{Name: "apps.yaml", Problem: yamlfile.Problem{File: "apps.yaml"}}
	NewWithT(t).Expect(c.only([]*release.Release{broken, {Name: "blog"}, {Name: "shop"}})).To(HaveExactElements(broken, HaveField("Name", "shop")))
}
