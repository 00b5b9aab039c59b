package gitops

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestASourceIsRenderedByTheToolThatArgoCDChooses(t *testing.T) {
	const chart, inflated = "app: ns/app web {}", "app: ns/release-name " + web + " {}"
	for spec, want := range map[string]string{
		"source: {" + here + ", path: web, directory: {recurse: false, jsonnet: {}}}":           chart,
		"source: {" + here + ", path: web, kustomize: {}}":                                      chart,
		"source: {" + here + ", path: web, helm: {skipCrds: true}, directory: {}}":              chart,
		"sourceHydrator: {drySource: {" + here + ", path: web}, syncSource: {path: out}}":       chart,
		"source: {" + here + ", path: both}":                                                    inflated,
		"source: {" + here + ", path: both, helm: {}}":                                          inflated,
		"source: {" + here + ", path: both, helm: {skipCrds: true}}":                            "app: ns/app both {}",
		"source: {" + here + ", path: web, helm: {skipCrds: true}, directory: {include: a}}":    "a source has directory and helm",
		"source: {repoURL: 'oci://registry.example.test/all', chart: web, targetRevision: '1'}": "app: ns/app oci://registry.example.test/all 1 {}",
	} {
		r := open(t, files{
			"app.yaml": application("app", spec), "web/Chart.yaml": "", "both/Chart.yaml": "",
			"both/kustomization.yaml": "helmCharts: [{name: web, repo: 'https://charts.example.test', version: 1.x}]",
		})
		r.Expect(r.list()).To(ConsistOf(ContainSubstring(want)), spec)
	}
}

func TestAListWithNoItemsHidesNothing(t *testing.T) {
	r := open(t, files{
		"root.yaml":     kustomization("ns/root", "path: ./apps"),
		"apps/all.yaml": "{apiVersion: v1, kind: List, items: null}\n" + chartRepository() + helmRelease("app", fromCharts),
	})
	objects, others, err := r.workspace.Read(r.workspace.Root + "/apps/all.yaml")
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(objects).To(HaveLen(2))
	r.Expect(others).To(BeFalse())
}

func TestSomeSourcesAddToTheChartsVersion(t *testing.T) {
	inGit := func(more string) string {
		return "chart: {spec: {chart: web, sourceRef: {kind: GitRepository, name: flux-system}, " + more + "}}"
	}
	for spec, adds := range map[string]bool{
		inGit(""):                                    false,
		inGit("reconcileStrategy: Revision"):         true,
		inGit("valuesFiles: [web/values.yaml]"):      true,
		"chartRef: {kind: OCIRepository, name: web}": true,
		strings.Replace(fromCharts, "version", "reconcileStrategy: Revision, version", 1): false,
	} {
		r := open(t, files{
			"web/Chart.yaml": "", "web/values.yaml": "",
			"all.yaml": chartRepository() + fluxSource("OCIRepository", "web", "url: 'oci://registry.example.test/web'") + helmRelease("app", spec),
		})
		found := r.read(".").Releases[0]
		r.Expect(found.Problem).NotTo(HaveOccurred())
		r.Expect(strings.Contains(string(found.Settings.HelmRelease), "OCIRepository")).To(Equal(adds), spec)
	}
}

func TestPersistentClientAndTheOlderValuesFileArePassedOn(t *testing.T) {
	spec := "spec: {persistentClient: false, chart: {spec: {chart: web, sourceRef: {kind: GitRepository, name: flux-system}, valuesFile: a.yaml, valuesFiles: [b.yaml]}}}"
	r := open(t, files{"web/Chart.yaml": "", "a.yaml": "v: a", "b.yaml": "v: b", "all.yaml": object("helm.toolkit.fluxcd.io/v2beta2", "HelmRelease", "app", spec)})
	r.Expect(r.read(".").Releases).To(ConsistOf(And(
		HaveField("Settings.HelmRelease", ContainSubstring(`"persistentClient":false`)),
		HaveField("Chart.Defaults", HaveExactElements(HaveField("Tree", HaveKeyWithValue("v", "a")), HaveField("Tree", HaveKeyWithValue("v", "b")))),
	)))
}
