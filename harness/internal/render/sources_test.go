package render

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var tracedFiles = map[string]string{
	"values.yaml": "{jobs: [a, b], resources: {limits: {cpu: 1}}, extra: 'from: {{ .Release.Name }}'}",
	"templates/_helpers.tpl": `{{/* A comment
of two lines. */}}
{{- define "labels" -}}
first: one
second: {{ .Release.Name }}
{{- end }}
{{- define "name" -}}
  web
{{- end }}
{{- define "pass" }}{{ toYaml . }}{{ end }}
{{- define "container" }}

- name: main
  image: app

{{ end }}
{{- define "whole" }}
kind: Service
metadata:
  name: whole
{{- end }}`,
	"templates/web.yaml": `# A comment.
{{- $labels := include "labels" . | fromYaml }}
kind: Deployment
metadata:
  name: {{ include "name" . | trunc 3 }}
  labels:
    {{- include "labels" . | nindent 4 }}
  annotations:
    a.b/sum: {{ include (print .Template.BasePath "/jobs.yaml") . | sha256sum }}
    {{- if eq (include "name" .) "db" }}
    branch: {{ $labels.first }}
    {{- else if $labels.second }}
    branch: {{ $labels.first }}
    {{- end }}
    {{- tpl .Values.extra . | nindent 4 }}
spec:
  {{- with .Values.resources }}
  resources:
    {{- toYaml .
      | nindent 4 }}
  {{- end }}
  passed: {{- include "pass" .Values.resources | nindent 4 }}
  containers:
    {{ include "container" . | trim | indent 4 | trim }}
    - {name: "é", image: b}
  flow: { {{- "k" }}: v}
  twice: 1
  twice: 2
  library:
    {{- include "lib.fields" . | nindent 4 }}
  nested:{{ nindent 4 (include "labels" .) }}`,
	"templates/jobs.yaml": `{{- range .Values.jobs }}
---
kind: Job
metadata:
  name: {{ . }}
spec:
  {{- if eq . "a" }}
  limit: 1
  {{- continue }}
  {{- end }}
  limit: 2
{{- end }}
--- # the last
{{ template "whole" . }}`,
	"templates/list.yaml": `kind: List
items:
  - kind: ConfigMap
    metadata: {name: one}
    data: &shared
      key: value
  - kind: Secret
    metadata: {name: two}
    stringData:
      <<: *shared
      password: {{ randAlpha 9 | quote }}`,
	"templates/z-first.yaml": `{{ $_ := set .Values "set" true }}`,
	"templates/later.yaml": `kind: ConfigMap
metadata: {name: later}
data:
{{- if .Values.set }}
  mode: set
{{- else }}
  mode: unset
{{- end }}`,
	"crds/crd.yaml":                          "# {{ no template\n---\nkind: CustomResourceDefinition\nmetadata:\n  name: crd\nspec:\n  scope: Cluster",
	"Chart.yaml":                             "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, alias: store}, {name: lib, version: 1.0.0}]}",
	"charts/lib/Chart.yaml":                  "{apiVersion: v2, name: lib, version: 1.0.0, type: library}",
	"charts/lib/templates/_lib.tpl":          `{{ define "lib.fields" }}lent: true{{ end }}{{ define "labels" }}overridden: true{{ end }}`,
	"charts/db-folder/Chart.yaml":            "{apiVersion: v2, name: db, version: 1.0.0}",
	"charts/db-folder/templates/set.yaml":    "\nkind: StatefulSet\nmetadata:\n  name: {{ .Chart.Name }}",
	"charts/db-folder/charts/in/Chart.yaml":  "{apiVersion: v2, name: in, version: 1.0.0}",
	"charts/db-folder/charts/in/templates/p": "kind: Pod\nmetadata:\n  name: inner",
}

// tracedLines has an object and a field, then the place that wrote it.
var tracedLines = map[string]string{
	"Deployment/web ":                             "templates/web.yaml:3",
	"Deployment/web metadata.name":                "templates/web.yaml:5",
	"Deployment/web metadata.labels":              "templates/web.yaml:6",
	"Deployment/web metadata.labels.first":        "templates/_helpers.tpl:4",
	"Deployment/web metadata.labels.second":       "templates/_helpers.tpl:5",
	"Deployment/web metadata.annotations.a.b/sum": "templates/web.yaml:9",
	"Deployment/web metadata.annotations.branch":  "templates/web.yaml:13",
	"Deployment/web metadata.annotations.from":    "templates/web.yaml:15",
	"Deployment/web metadata.annotations.lacking": "templates/web.yaml:8",
	"Deployment/web lacking.too":                  "templates/web.yaml:3",
	"Deployment/web spec.resources.limits.cpu":    "templates/web.yaml:19",
	"Deployment/web spec.passed.limits":           "templates/web.yaml:22",
	"Deployment/web spec.containers[main]":        "templates/_helpers.tpl:13",
	"Deployment/web spec.containers[main].image":  "templates/_helpers.tpl:14",
	"Deployment/web spec.containers[é].image":     "templates/web.yaml:25",
	"Deployment/web spec.flow.k":                  "templates/web.yaml:26",
	"Deployment/web spec.twice":                   "templates/web.yaml:28",
	"Deployment/web spec.library.lent":            "templates/web.yaml:30",
	"Deployment/web spec.nested.second":           "templates/_helpers.tpl:5",
	"Job/a spec.limit":                            "templates/jobs.yaml:8",
	"Job/b spec.limit":                            "templates/jobs.yaml:11",
	"Job/b ":                                      "templates/jobs.yaml:3",
	"Service/whole ":                              "templates/jobs.yaml:14",
	"Service/whole metadata.name":                 "templates/_helpers.tpl:20",
	"ConfigMap/one data.key":                      "templates/list.yaml:6",
	"Secret/two ":                                 "templates/list.yaml:7",
	"Secret/two data.key":                         "templates/list.yaml:6",
	"Secret/two data.password":                    "templates/list.yaml:11",
	"ConfigMap/later data.mode":                   "templates/later.yaml:5",
	"CustomResourceDefinition/crd spec.scope":     "crds/crd.yaml:7",
	"StatefulSet/store metadata.name":             "charts/db-folder/templates/set.yaml:4",
	"Pod/inner metadata.name":                     "charts/db-folder/charts/in/templates/p:3",
}

func where(location result.Location) string {
	return fmt.Sprintf("%s:%d", location.File, location.Line)
}

func locate(sources *sourcemap.Map, objects manifest.Manifest, asked result.Location) result.Location {
	return sourcemap.Locate([]result.Finding{{Locations: []result.Location{asked}}}, sourcemap.Traced{Objects: objects, Sources: sources})[0].Locations[0]
}

func renderAndMap(g *WithT, release Renderer) (manifest.Manifest, *sourcemap.Map) {
	objects, err := release.Draw(0)
	g.Expect(err).NotTo(HaveOccurred())
	return objects, release.SourceMap()
}

func TestAFieldIsTracedToTheLineThatWroteIt(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"CRLF and BOM": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		for _, helm4 := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " Helm 4 ", helm4), func(t *testing.T) {
				g, files := NewWithT(t), map[string]string{}
				for file, text := range tracedFiles {
					files[file] = save(text)
				}
				packed, err := chart.LoadArchive(load(g, files).Archive())
				g.Expect(err).NotTo(HaveOccurred())
				release := firstInstall(packed, "{}")
				release.Helm4 = helm4
				objects, sources := renderAndMap(g, release)
				var all sync.WaitGroup
				for asked, want := range tracedLines {
					all.Go(func() {
						object, field, _ := strings.Cut(asked, " ")
						got := locate(sources, objects, result.Location{Object: timeline.Ref(object), Field: field})
						if where(got) != want || object != "Secret/two" && got.Text != strings.Split(tracedFiles[got.File], "\n")[got.Line-1] {
							t.Errorf("%s is at %s (%q), not %s", asked, where(got), got.Text, want)
						}
					})
				}
				all.Wait()
			})
		}
	}
}

func TestAFieldOfANamedTemplateAlsoNamesItsInclude(t *testing.T) {
	g := NewWithT(t)
	objects, sources := renderAndMap(g, firstInstall(load(g, tracedFiles), "{}"))
	asked := []result.Location{{Object: "Deployment/web", Field: "metadata.labels.first"}, {Object: "Job/unknown", File: "kept"}}
	located := sourcemap.Locate([]result.Finding{{Locations: asked}}, sourcemap.Traced{Objects: objects, Sources: sources})[0].Locations
	g.Expect(located).To(HaveExactElements(
		WithTransform(where, Equal("templates/_helpers.tpl:4")), WithTransform(where, Equal("templates/web.yaml:7")), Equal(result.Location{Object: "Job/unknown", File: "kept"})))
}

func TestAnArchivedSubchartIsTraced(t *testing.T) {
	g := NewWithT(t)
	sub := load(g, map[string]string{"Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "templates/a.yaml": "kind: Pod\nmetadata:\n  name: a"})
	objects, sources := renderAndMap(g, firstInstall(load(g, map[string]string{"charts/db-1.0.0.tgz": string(sub.Archive())}), "{}"))
	got := locate(sources, objects, result.Location{Object: "Pod/a", Field: "metadata.name"})
	g.Expect(got).To(And(WithTransform(where, Equal("charts/db/templates/a.yaml:3")), HaveField("Packed", true)))
}

func TestObjectsWithRandomNamesAreToldApart(t *testing.T) {
	g := NewWithT(t)
	const job = "kind: Job\nmetadata:\n  name: job-{{ randAlpha 8 | lower }}\n"
	objects, sources := renderAndMap(g, firstInstall(load(g, map[string]string{"templates/a.yaml": job + "---\n" + job + "---\n" + job + "spec: {a: b}"}), "{}"))
	objects = manifest.Manifest{objects[0], objects[2], objects[1]} // an engine has its own order
	for i, want := range []int{1, 9, 5} {
		g.Expect(locate(sources, objects, result.Location{Object: objects[i].Ref}).Line).To(Equal(want))
	}
}

func TestAFieldFromAnotherBranchFallsBackToTheFirstLine(t *testing.T) {
	g := NewWithT(t)
	c := load(g, map[string]string{"templates/a.yaml": "\nkind: Pod\nmetadata: {name: a}\nspec:\n{{- if .Values.x }}\n  mode: one\n  only: here\n{{- else }}\n  mode: two\n{{- end }}"})
	// As after a lookup that found something, the engine's object is not the one that is rendered without a cluster.
	objects, _ := renderAndMap(g, firstInstall(c, `{"x": true}`))
	sources := firstInstall(c, "{}").SourceMap()
	for _, field := range []string{"spec.mode", "spec.only"} {
		g.Expect(locate(sources, objects, result.Location{Object: "Pod/a", Field: field}).Line).To(Equal(2), field)
	}
}

func TestAnErrorOfRenderingIsLocated(t *testing.T) {
	const head = "{{/*\n\n*/}}\nkind: Pod\n---\nkind: Pod\nmetadata:\n"
	for text, want := range map[string]string{
		head + "  name: {{ nonesuch }}\n":                          "templates/a.yaml:8",
		head + "  name: {{ required \"a name\" .Values.x }}\n":     "templates/a.yaml:8",
		head + "  name: {{ .Values.x.y }}\n":                       "templates/a.yaml:8",
		head + "  name: {{ include \"broken\" . }}\n":              "templates/_h.tpl:2",
		head + "{{ if true }}\n":                                   "templates/a.yaml:8",
		head + "  name: a\n labels: {}\nspec: {}\n":                "templates/a.yaml:9",
		head + "  name: a: b\nspec: {}\n":                          "templates/a.yaml:8",
		head + "  name: a\n  word\n\nspec: {}\n":                   "templates/a.yaml:9",
		head + "  name: a\n  x: {{ toYaml .Release }}\nspec: {}\n": "templates/a.yaml:9",
		head + "  name: *nonesuch\n":                               "templates/a.yaml:0",
	} {
		for _, helm4 := range []bool{false, true} {
			g := NewWithT(t)
			release := firstInstall(load(g, map[string]string{"templates/a.yaml": text, "templates/_h.tpl": "{{ define \"broken\" }}\n{{ .Values.x.y }}{{ end }}"}), "{}")
			release.Helm4 = helm4
			_, err := release.Draw(0)
			g.Expect(err).To(HaveOccurred())
			located := sourcemap.Locate([]result.Finding{{Message: err.Error()}}, sourcemap.Traced{Sources: release.SourceMap()})[0].Locations
			g.Expect(located).NotTo(BeEmpty(), err.Error())
			g.Expect(where(located[0])).To(Equal(want), err.Error())
		}
	}
}

func TestALineOfASecretLosesOnlyACredentialThatIsWrittenInIt(t *testing.T) {
	for line, want := range map[string]string{
		`key: hunter2`:        `key: [secret]`,
		`key: "ab" # hunter2`: `key: "[secret]" # [secret]`,
		`key: {{ .Values.x | default "hunter2" | quote }}`:   `key: {{ .Values.x | default "[secret]" | quote }}`,
		`key: {{ print "a}}b" 4711 | quote }}`:               `key: {{ print "[secret]" [secret] | quote }}`,
		`key: "db://me:hunter2@{{ .Release.Name }}/{{ 7 }}"`: `key: "db://me:[secret]@{{ .Release.Name }}/{{ 7 }}"`,
		`key: {{ required "give a key" .Release.Name }}`:     `key: {{ required "give a key" .Release.Name }}`,
		`{key: hunter2}`: `{key: [secret]}`,
		`key: {{ .Values.x.y | default "hunter2" }}`:        `key: {{ .Values.x.y | default "[secret]" }}`,
		`port: {{ .Values.x.y | default "5432" }}`:          `port: {{ .Values.x.y | default "5432" }}`,
		`key: hunter2: it does not parse`:                   `key: [secret]`,
		"key: {{ nonesuch `hunter2` }}{{/* or hunter3 */}}": "key: {{ nonesuch `[secret]` }}{{/* or [secret] */}}",
	} {
		g := NewWithT(t)
		release := firstInstall(load(g, map[string]string{"templates/a.yaml": "kind: Secret\nmetadata:\n  name: db\nstringData:\n  " + line}), "{}")
		asked := result.Finding{Locations: []result.Location{{Object: "Secret/db", Field: "data.key"}, {Object: "Secret/db", Field: "metadata.name"}}}
		objects, err := release.Draw(0)
		if err != nil {
			asked = result.Finding{Message: err.Error()}
		}
		got := sourcemap.Locate([]result.Finding{asked}, sourcemap.Traced{Objects: objects, Sources: release.SourceMap()})[0].Locations
		g.Expect(strings.TrimSpace(got[0].Text)).To(Equal(want), line)
		if err == nil {
			g.Expect(got[1].Text).To(Equal("  name: db"))
		}
	}
}

func TestTheFirstLineOfASecretHoldsNoValue(t *testing.T) {
	for _, text := range []string{
		`{kind: Secret, metadata: {name: db}, stringData: {key: hunter2}}`,
		`{{ include "secret" (dict "key" "hunter2") }}`,
		"stringData: {key: hunter2}\nkind: Secret\nmetadata: {name: db}",
	} {
		g := NewWithT(t)
		objects, sources := renderAndMap(g, firstInstall(load(g, map[string]string{
			"templates/a.yaml": text, "templates/_h.tpl": "{{ define \"secret\" }}kind: Secret\nmetadata: {name: db}\nstringData: {{ toJson . }}{{ end }}",
		}), "{}"))
		g.Expect(locate(sources, objects, result.Location{Object: "Secret/db"})).To(And(HaveField("Line", 1), HaveField("Text", Not(ContainSubstring("hunter")))))
	}
}

func TestAnObjectThatIsGoneIsLocatedInTheEarlierChart(t *testing.T) {
	g := NewWithT(t)
	const optional = "{{ if .Values.keep }}\nkind: Pod\nmetadata: {name: optional}\n{{ end }}"
	before, earlier := renderAndMap(g, firstInstall(load(g, map[string]string{
		"templates/a.yaml": optional, "templates/b.yaml": "kind: Pod\nmetadata: {name: removed}",
	}), `{"keep": true}`))
	objects, sources := renderAndMap(g, firstInstall(load(g, map[string]string{"templates/a.yaml": optional}), "{}"))
	asked := []result.Finding{{Locations: []result.Location{{Object: "Pod/optional"}, {Object: "Pod/removed"}}}}
	g.Expect(sourcemap.Locate(asked, sourcemap.Traced{Objects: objects, Sources: sources}, sourcemap.Traced{Objects: before, Sources: earlier})[0].Locations).To(Equal([]result.Location{
		{File: "templates/a.yaml", Line: 2, Text: "kind: Pod", Object: "Pod/optional"},
		{File: "templates/b.yaml", Line: 1, Text: "kind: Pod", Object: "Pod/removed", Earlier: true},
	}))
	g.Expect(asked[0].Locations[0].Line).To(BeZero())
}

func TestAChartThatRendersOnlyWithAClusterStillHasLines(t *testing.T) {
	g := NewWithT(t)
	c := load(g, map[string]string{"templates/a.yaml": "{{ $_ := required \"x\" .Values.x }}\n\nkind: Pod\nmetadata: {name: a}"})
	objects, _ := renderAndMap(g, firstInstall(c, `{"x": true}`))
	g.Expect(locate(firstInstall(c, "{}").SourceMap(), objects, result.Location{Object: "Pod/a"}).Line).To(Equal(3))
}

func TestNothingIsLoadedUnlessAFindingNeedsALine(t *testing.T) {
	loads := 0
	sources := sourcemap.New(func() (sourcemap.Chart, error) { loads++; panic("a fault of the tracer") })
	step := sourcemap.Traced{Objects: manifest.Manifest{{Ref: "Pod/a", Template: "templates/a.yaml"}}, Sources: sources}
	g := NewWithT(t)
	sourcemap.Locate([]result.Finding{{Message: "It concerns no object."}}, step)
	g.Expect(loads).To(BeZero())
	asked := []result.Finding{{Locations: []result.Location{{Object: "Pod/a", File: "templates/a.yaml"}}}}
	g.Expect(sourcemap.Locate(asked, step)).To(Equal(asked))
	g.Expect(loads).To(Equal(1))
}
