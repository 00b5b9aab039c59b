package request

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

func helmRelease(name, chart, more string) string {
	return fmt.Sprintf("---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %s, namespace: shop}\n"+
		"spec: {chart: {spec: {chart: ./%s, sourceRef: {kind: GitRepository, name: flux-system}}}, %s}\n", name, chart, more)
}

const application = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: synced}
spec: {destination: {namespace: apps}, source: {repoURL: 'https://git.example.test/fleet', path: web}}`

func here() Request { return Request{GitOps: GitOps{Path: "."}} }

func linted(t *testing.T, request Request) *result.Report {
	found, err := prepared(t, request).Lint(t.Context(), nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return found
}

func TestAReleaseRunsOnItsOwnEngineAndOnThoseAdded(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{"web/Chart.yaml": "1.0.0", "flux.yaml": helmRelease("own", "web", ""), "argocd.yaml": application})
	g.Expect(prepared(t, here()).runs()).To(HaveExactElements("own on flux", "synced on argocd"))
	g.Expect(prepared(t, here(), "helm4", "argocd").runs()).To(HaveExactElements("own on flux", "own on helm4", "own on argocd", "synced on argocd", "synced on helm4"))
	g.Expect(prepared(t, here(), "flux-model").runs()).To(HaveExactElements("own on flux-model", "synced on argocd", "synced on flux-model"))
}

func TestAPlanHasTheDefinitionsNamesValuesAndSettings(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "flux.yaml": helmRelease("own", "web", "releaseName: named, timeout: 9m, values: {a: 1, b: 1, c: 1}"),
		".seatrial.yaml": "{apiVersion: seatrial/v1, rules: [{chart: own, values: {b: 2}}]}",
	})
	request := here()
	request.Set = []string{"c=3"}
	planned := prepared(t, request).trials[0].Script
	g.Expect(*planned).To(And(HaveField("Release", "named"), HaveField("Namespace", "shop")))
	g.Expect(planned.Steps).To(HaveEach(And(
		HaveField("Values.JSON", MatchJSON(`{"a": 1, "b": 2, "c": 3}`)), HaveField("Settings.HelmRelease", MatchJSON(`{"timeout": "9m"}`)), HaveField("Timeout", 9*time.Minute),
	)))
}

func TestWhatAReleaseNeedsComesBeforeIt(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"db/Chart.yaml": "1.0.0", "web/Chart.yaml": "1.0.0",
		"web/templates/pod.yaml": `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web, env: [
  {name: A, valueFrom: {secretKeyRef: {name: vault, key: token}}}]}]}}`,
		"flux.yaml": helmRelease("web", "web", "dependsOn: [{name: xdb}]") + helmRelease("xdb", "db", "values: {size: 2}") + `---
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: vault, namespace: shop}, spec: {dataFrom: [{}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: unused, namespace: shop}}`,
	})
	c := prepared(t, here())
	g.Expect(c.trials[0].Script.Steps[:3]).To(HaveExactElements(
		And(HaveField("Action", result.Apply), HaveField("Name", "xdb"), HaveField("Values.JSON", MatchJSON(`{"size": 2}`))),
		HaveField("Objects", ConsistOf(HaveField("Body.Object", HaveKeyWithValue("data", HaveKey("token"))))),
		HaveField("Action", result.Install),
	))
	g.Expect(c.notes).To(ContainElement("web: placeholders stand for the encrypted or external values of Secret/vault."))
	g.Expect(linted(t, here()).Runs[0].Steps).To(HaveEach(HaveField("Findings", BeEmpty())))
}

func TestChangedReleasesUpgradeFromTheMergeBase(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "db/Chart.yaml": "1.0.0",
		"flux.yaml": helmRelease("bumped", "db", "timeout: 1m") + helmRelease("tuned", "web", "values: {a: 1}") + helmRelease("same", "web", "") + helmRelease("gone", "web", ""),
	})
	for _, line := range []string{"init -b main", "add .", "commit -m base", "checkout -b work"} {
		git(t, line)
	}
	request := here()
	request.Changed = true
	g.Expect(prepared(t, request).trials).To(BeEmpty())

	write(t, map[string]string{
		"db/Chart.yaml": "2.0.0",
		"flux.yaml":     helmRelease("bumped", "db", "timeout: 2m") + helmRelease("tuned", "web", "values: {a: 2}") + helmRelease("same", "web", "interval: 1h") + helmRelease("new", "web", ""),
	})
	c := prepared(t, request)
	g.Expect(c.runs()).To(HaveExactElements("bumped on flux", "bumped from 1.0.0 on flux", "new on flux", "tuned on flux", "tuned from 1.0.0 on flux"))
	var deployed []string
	for _, trial := range c.trials {
		for _, step := range trial.Script.Steps[:2] {
			deployed = append(deployed, fmt.Sprintf("%s %s%s", step.Chart.Version, step.Values, step.Settings.HelmRelease))
		}
	}
	g.Expect(deployed).To(HaveExactElements(
		`2.0.0 {}{"timeout":"2m"}`, `2.0.1 {}{"timeout":"2m"}`, `1.0.0 {}{"timeout":"1m"}`, `2.0.0 {}{"timeout":"2m"}`,
		"1.0.0 {}", "1.0.1 {}",
		`1.0.0 {"a":2}`, `1.0.1 {"a":2}`, `1.0.0 {"a":1}`, `1.0.0 {"a":2}`,
	))
	g.Expect(c.notes).To(ContainElement("No longer defined, and so not checked: gone."))
	g.Expect(c.trials[0].Command).To(HaveExactElements("check", "--only=bumped", "--upgrade-from=merge-base"))
}

func TestNoSecretOfTheRepositoryReachesAReport(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "web/templates/a.yaml": `{{ fail (print "refused: " .Values.first " and " .Values.second) }}`,
		"apps/flux.yaml": helmRelease("web", "web", "values: {second: '${SECOND}'}, valuesFrom: [{kind: Secret, name: own}]") +
			"---\n{apiVersion: v1, kind: Secret, metadata: {name: own, namespace: shop}, stringData: {values.yaml: 'first: Zq7-from-a-file'}}",
		"root.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n" +
			"spec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}}",
	})
	request := here()
	request.GitOps.Vars = []string{"SECOND=Xk4-from-a-flag"}
	found := linted(t, request)
	g.Expect(json.Marshal(found)).To(And(ContainSubstring("refused: "), Not(ContainSubstring("Zq7-from")), Not(ContainSubstring("Xk4-from"))))
	_, file, _ := strings.Cut(found.Runs[0].Rerun, "--gitops-var=@")
	g.Expect(os.ReadFile(file)).To(BeEquivalentTo("SECOND=Xk4-from-a-flag\n"))
}

func TestAReleaseInAnEnginesNamespaceRunsInAnother(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{"web/Chart.yaml": "1.0.0", "flux.yaml": helmRelease("own", "web", "targetNamespace: flux-system")})
	c := prepared(t, here())
	g.Expect(c.outsideEngines(c.trials[0].Script).Namespace).To(BeEmpty())
	g.Expect(c.trials[0].Script.Namespace).To(Equal("flux-system"))
}
