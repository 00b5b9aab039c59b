package gitops

import (
	"testing"

	. "github.com/onsi/gomega"
)

const (
	here      = "repoURL: '" + thisRepository + "'"
	remoteWeb = "repoURL: 'https://charts.example.test', chart: web, targetRevision: 1.x"
)

func applicationSet(more, generators, name, helm string) string {
	return object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec: {"+more+"generators: ["+generators+"], template: {metadata: {name: '"+name+"'}, "+
		"spec: {destination: {namespace: ns}, source: {"+remoteWeb+", helm: {"+helm+"}}}}}")
}

func TestSeveralSourcesShareValuesFiles(t *testing.T) {
	r := open(t, files{"envs/web.yaml": "a: 1", "app.yaml": application("app", "sources: [{"+remoteWeb+", helm: {valueFiles: [$values/envs/web.yaml]}}, "+
		"{repoURL: registry.example.test/charts, chart: db, targetRevision: 2.0.0, helm: {valuesObject: {b: 2}}}, {"+here+", ref: values}]")})
	r.Expect(r.list()).To(HaveExactElements("app db: ns/app oci://registry.example.test/charts/db 2.0.0 {b:2}", "app web: ns/app "+web+" {a:1}"))
}

func TestAnApplicationsSettingsHoldNoDestination(t *testing.T) {
	r := open(t, files{"app.yaml": application("app", "source: {"+remoteWeb+", helm: {skipCrds: true, values: 'a: 1'}}, "+
		"syncPolicy: {syncOptions: [ServerSideApply=true]}, ignoreDifferences: [{kind: Secret, jsonPointers: [/data]}]")})
	r.Expect(r.read(".").Releases[0].Settings.Application).To(MatchJSON(`{"source": {"helm": {"skipCrds": true}},
		"syncPolicy": {"syncOptions": ["ServerSideApply=true"]}, "ignoreDifferences": [{"kind": "Secret", "jsonPointers": ["/data"]}]}`))
}

func TestAChartThatKustomizeInflatesIsARelease(t *testing.T) {
	r := open(t, files{
		"app.yaml": application("app", "source: {"+here+", path: web}"), "web/values.yaml": "{a: 1, b: 1}", "web/settings.yaml": object("v1", "ConfigMap", "settings", ""),
		"web/kustomization.yaml": "resources: [settings.yaml]\nhelmCharts:\n" +
			"- {name: web, repo: 'https://charts.example.test', version: 1.x, releaseName: own, valuesFile: values.yaml, valuesInline: {b: 2}}",
	})
	r.Expect(r.list()).To(ConsistOf("app: ns/own " + web + " {a:1,b:2}"))
	r.Expect(r.read(".").Releases[0].Neighbors.Objects).To(ContainElement(HaveField("ID()", "ConfigMap/ns/settings")))
}

func TestAChartThatAPluginInflatesIsNotPassedOver(t *testing.T) {
	r := open(t, files{
		"app.yaml":               application("app", "source: {"+here+", path: web, plugin: {name: kustomize-with-helm}}"),
		"web/kustomization.yaml": "helmCharts: [{name: web, repo: 'https://charts.example.test', version: 1.x, releaseName: own}]",
	})
	r.Expect(r.read(".").Releases).To(ConsistOf(And(HaveField("ReleaseName", "own"), HaveField("Notes", ContainElement(ContainSubstring("runs no plugin"))))))
}
