package gitops

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/source"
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
		r.Expect(r.list(".")).To(ConsistOf(ContainSubstring(want)), spec)
	}
}

func TestValueFilesMayBePatternsAndCountOnce(t *testing.T) {
	all := files{"web/Chart.yaml": "", "web/env/a.yaml": "{v: a, a: 1}", "web/env/b.yaml": "v: b", "web/env/0/c.yaml": "v: c"}
	for names, want := range map[string]string{
		"'env/*.yaml'":                       "{a:1,v:b}",
		"'env/**/*.yaml'":                    "{a:1,v:c}",
		"env/b.yaml, 'env/*.yaml'":           "{a:1,v:a}",
		"'env/*.yaml', env/a.yaml":           "{a:1,v:a}",
		"env/a.yaml, env/b.yaml, env/a.yaml": "{a:1,v:b}",
	} {
		all["app.yaml"] = application("app", "source: {"+here+", path: web, helm: {valueFiles: ["+names+"]}}")
		r := open(t, all)
		r.Expect(r.list(".")).To(ConsistOf(HaveSuffix(want)), names)

		all["app.yaml"] = application("app", "source: {"+remoteWeb+", helm: {valueFiles: ["+names+"]}}")
		r = open(t, all)
		fetched := r.read(".").Releases[0]
		fetched.Chart = release.Chart{Ref: source.Ref{Chart: r.workspace.Root + "/web"}}
		r.Expect(r.values(fetched)).To(Equal(want), names)
	}
	all["app.yaml"] = application("app", "source: {"+here+", path: web, helm: {valueFiles: ['env/*.yml']}}")
	r := open(t, all)
	r.Expect(r.problems(".")).To(ConsistOf(ContainSubstring("env/*.yml")))
}

func TestAMatrixLeavesTheSecondGeneratorItsOwnValues(t *testing.T) {
	second := "{git: {" + here + ", directories: [{path: 'envs/*'}], values: {own: '{{ .path.basename }}', first: '{{ .id }}'}}}"
	matrix := "{matrix: {generators: [{list: {elements: [{id: a}]}}, " + second + "]}}"
	r := open(t, files{"envs/eu/a.txt": "", "set.yaml": applicationSet("goTemplate: true, ", matrix, "{{ .values.first }}-{{ .values.own }}", "")})
	r.Expect(r.list(".")).To(ConsistOf(HavePrefix("a-eu: ns/a-eu ")))
}

func TestAnApplicationOutsideArgoCDsNamespaceHasItInItsName(t *testing.T) {
	spec := "source: {" + here + ", path: web, helm: {parameters: [{name: name, value: $ARGOCD_APP_NAME}]}}"
	r := open(t, files{
		"web/Chart.yaml": "", "web/.argocd-source-team_b.yaml": "helm: {values: 'own: true'}",
		"all.yaml": application("argocd/a", spec) + application("team/b", spec) + application("cd/c", spec) + object("argoproj.io/v1alpha1", "AppProject", "cd/all", ""),
	})
	r.Expect(r.list(".")).To(HaveExactElements("a: ns/a web {name:a}", "b: ns/b web {name:team_b,own:true}", "c: ns/c web {name:c}"))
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

func TestANumberFromASecretIsASecret(t *testing.T) {
	r := open(t, files{"all.yaml": chartRepository() + helmRelease("app", fromCharts+", valuesFrom: [{kind: Secret, name: own}]") +
		object("v1", "Secret", "own", "stringData: {values.yaml: 'pin: 440918273'}")})
	r.Expect(r.read(".").Releases[0].Secrets).To(ContainElement("440918273"))
}

func TestNullsInValuesObjectAreLostWhereArgoCDLosesThem(t *testing.T) {
	const helm = "valuesObject: {a: null, b: 1}"
	child := application("app", "source: {"+remoteWeb+", helm: {"+helm+"}}")
	parent := func(option string) string {
		return application("root", "source: {"+here+", path: apps}, syncPolicy: {syncOptions: ["+option+"]}")
	}
	for name, test := range map[string]struct {
		all  files
		want string
	}{
		"by hand":            {files{"apps/app.yaml": child}, "{a:null,b:1}"},
		"applied on server":  {files{"apps/app.yaml": child, "root.yaml": parent("ServerSideApply=true")}, "{a:null,b:1}"},
		"applied as a patch": {files{"apps/app.yaml": child, "root.yaml": parent("")}, " {b:1}"},
		"generated":          {files{"set.yaml": applicationSet("", "{list: {elements: [{id: a}]}}", "{{id}}", helm)}, " {b:1}"},
	} {
		r := open(t, test.all)
		r.Expect(r.list(".")).To(ConsistOf(HaveSuffix(test.want)), name)
	}
}
