package gitops

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/argocd"
)

const (
	here      = "repoURL: '" + thisRepository + "'"
	remoteWeb = "repoURL: 'https://charts.example.test', chart: web, targetRevision: 1.x"
)

func applicationSet(more, generators, name, helm string) string {
	return object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec: {"+more+"generators: ["+generators+"], template: {metadata: {name: '"+name+"'}, "+
		"spec: {destination: {namespace: ns}, source: {"+remoteWeb+", helm: {"+helm+"}}}}}")
}

func TestAnApplicationsValuesAreLayeredAsArgoCDDoes(t *testing.T) {
	r := open(t, files{
		"web/Chart.yaml": "", "web/one.yaml": "{a: 1, b: 1, c: 1, d: 1}", "envs/two.yaml": "{b: 2, c: 2, d: 2}",
		"app.yaml": application("app", "source: {"+here+`, path: web, helm: {releaseName: own, valueFiles: [one.yaml, /envs/two.yaml, absent.yaml],
			ignoreMissingValueFiles: true, values: "{c: 3, d: 3}", parameters: [{name: d, value: "4,5"}, {name: e, value: $ARGOCD_APP_NAME}]}}`),
	})
	r.Expect(r.list(".")).To(ConsistOf("app: ns/own web {a:1,b:2,c:3,d:4,5,e:app}"))
}

func TestSeveralSourcesShareValuesFiles(t *testing.T) {
	r := open(t, files{"envs/web.yaml": "a: 1", "app.yaml": application("app", "sources: [{"+remoteWeb+", helm: {valueFiles: [$values/envs/web.yaml]}}, "+
		"{repoURL: registry.example.test/charts, chart: db, targetRevision: 2.0.0, helm: {valuesObject: {b: 2}}}, {"+here+", ref: values}]")})
	r.Expect(r.list(".")).To(HaveExactElements("app db: ns/app oci://registry.example.test/charts/db 2.0.0 {b:2}", "app web: ns/app "+web+" {a:1}"))
}

func TestAnApplicationsSettingsHoldNoDestination(t *testing.T) {
	r := open(t, files{"app.yaml": application("app", "source: {"+remoteWeb+", helm: {skipCrds: true, values: 'a: 1'}}, "+
		"syncPolicy: {syncOptions: [ServerSideApply=true]}, ignoreDifferences: [{kind: Secret, jsonPointers: [/data]}]")})
	r.Expect(r.read(".").Releases[0].Settings.Application).To(MatchJSON(`{"source": {"helm": {"skipCrds": true}},
		"syncPolicy": {"syncOptions": ["ServerSideApply=true"]}, "ignoreDifferences": [{"kind": "Secret", "jsonPointers": ["/data"]}]}`))
}

func TestApplicationsThatAChartRendersAreFollowed(t *testing.T) {
	all := files{
		"apps/Chart.yaml": "", "apps/values.yaml": "names: [default]", "apps/eu.yaml": "names: [a, b]",
		"apps/templates/all.yaml": "{{ range .Values.names }}\n" + application("{{ . }}", "source: {"+remoteWeb+"}") + "{{ end }}",
	}
	r, want := open(t, all), HaveExactElements("a: ns/a "+web+" {}", "b: ns/b "+web+" {}")
	r.Expect(r.list(".")).To(ConsistOf(HavePrefix("default: ")))
	r.options.Values = []string{filepath.Join(r.workspace.Root, "apps/eu.yaml")}
	r.Expect(r.list("apps")).To(want)

	all["root.yaml"] = application("root", "source: {"+here+", path: apps, helm: {valueFiles: [eu.yaml]}}")
	r.Expect(open(t, all).list(".")).To(want)
	r.Expect(open(t, all).list("root.yaml")).To(want)
}

func TestGenerators(t *testing.T) {
	const goTemplate = "goTemplate: true, "
	for name, test := range map[string]struct {
		set  string
		want []string
	}{
		"list":            {applicationSet("", "{list: {elements: [{id: a}, {id: b}]}}", "{{ id }}", "values: 'v: {{id}}'"), []string{"a {v:a}", "b {v:b}"}},
		"git directories": {applicationSet("", "{git: {"+here+", directories: [{path: 'envs/*'}, {path: envs/us, exclude: true}]}}", "{{path.basename}}", ""), []string{"eu {}"}},
		"git files": {
			applicationSet(goTemplate, "{git: {"+here+", files: [{path: 'envs/**/config.json'}]}}", "{{ .path.basename }}", "values: 'v: {{ .size.pods }}'"),
			[]string{"eu {v:1}", "us {v:2}"},
		},
		"clusters": {
			applicationSet("", "{clusters: {selector: {matchLabels: {tier: gold}}}}", "{{name}}", "values: 'v: {{metadata.annotations.zone}}'"), []string{"main {v:west}"},
		},
		"matrix": {
			applicationSet(goTemplate, "{matrix: {generators: [{clusters: {}}, {list: {elements: [{id: a}, {id: b}]}}]}}", "{{ .name }}-{{ .id }}", ""),
			[]string{"main-a {}", "main-b {}"},
		},
		"merge": {
			applicationSet("", "{merge: {mergeKeys: [id], generators: [{list: {elements: [{id: a, v: x}, {id: b, v: x}]}}, {list: {elements: [{id: b, v: z}]}}]}}", "{{id}}", "values: 'v: {{v}}'"),
			[]string{"a {v:x}", "b {v:z}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, files{"set.yaml": test.set, "envs/eu/config.json": `{"size": {"pods": 1}}`, "envs/us/config.json": `{"size": {"pods": 2}}`})
			r.options.ArgoCD.Cluster = &argocd.Cluster{Name: "main", Labels: map[string]string{"tier": "gold"}, Annotations: map[string]string{"zone": "west"}}
			var got []string
			for _, one := range r.read(".").Releases {
				r.Expect(one.Problem).NotTo(HaveOccurred())
				got = append(got, one.Name+" "+r.values(one))
			}
			r.Expect(got).To(Equal(test.want))
		})
	}
}

func TestAnApplicationThatCannotBeResolvedSaysWhy(t *testing.T) {
	for reason, text := range map[string]string{
		"describe one with --gitops-cluster": applicationSet("", "{clusters: {selector: {matchLabels: {tier: gold}}}}", "{{name}}", ""),
		`and not "pullRequest"`:              applicationSet("", "{pullRequest: {}}", "{{branch}}", ""),
		"no generator gives {{typo}}":        applicationSet("", "{list: {elements: [{id: a}]}}", "{{typo}}", ""),
		"there is no absent.yaml":            application("app", "source: {"+here+", path: web, helm: {valueFiles: [absent.yaml]}}"),
		"leads out of the repository":        application("app", "source: {"+here+", path: web, helm: {valueFiles: [../../outside.yaml]}}"),
		"no source has the ref values":       application("app", "source: {"+remoteWeb+", helm: {valueFiles: [$values/a.yaml]}}"),
		"is another repository":              application("app", "source: {repoURL: 'https://git.example.test/team/other', path: web}"),
		"runs no plugin":                     application("app", "source: {"+here+", path: web, plugin: {name: any}}"),
	} {
		r := open(t, files{"web/Chart.yaml": "", "app.yaml": text})
		r.Expect(r.list(".")).To(ConsistOf(ContainSubstring(reason)))
	}
}

func TestAChartThatKustomizeInflatesIsARelease(t *testing.T) {
	r := open(t, files{
		"app.yaml": application("app", "source: {"+here+", path: web}"), "web/values.yaml": "{a: 1, b: 1}", "web/settings.yaml": object("v1", "ConfigMap", "settings", ""),
		"web/kustomization.yaml": "resources: [settings.yaml]\nhelmCharts:\n" +
			"- {name: web, repo: 'https://charts.example.test', version: 1.x, releaseName: own, valuesFile: values.yaml, valuesInline: {b: 2}}",
	})
	r.Expect(r.list(".")).To(ConsistOf("app: ns/own " + web + " {a:1,b:2}"))
	r.Expect(r.read(".").Releases[0].Neighbors).To(ContainElement(HaveField("ID()", "ConfigMap/ns/settings")))
}

func TestAChartThatAPluginInflatesIsNotPassedOver(t *testing.T) {
	r := open(t, files{
		"app.yaml":               application("app", "source: {"+here+", path: web, plugin: {name: kustomize-with-helm}}"),
		"web/kustomization.yaml": "helmCharts: [{name: web, repo: 'https://charts.example.test', version: 1.x, releaseName: own}]",
	})
	r.Expect(r.read(".").Releases).To(ConsistOf(And(HaveField("ReleaseName", "own"), HaveField("Notes", ContainElement(ContainSubstring("runs no plugin"))))))
}

func TestAnApplicationThatManagesItselfIsFollowedOnce(t *testing.T) {
	r := open(t, files{"apps/root.yaml": application("root", "source: {"+here+", path: apps}"), "apps/web.yaml": application("web", "source: {"+remoteWeb+"}")})
	r.Expect(r.list(".")).To(ConsistOf(HavePrefix("web: ns/web ")))
}
