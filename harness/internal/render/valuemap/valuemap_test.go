package valuemap_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/valuemap"
	"github.com/seatrial/seatrial/harness/result"
)

func load(g *WithT, files map[string]string, given string) (*valuemap.Map, chart.Release) {
	folder := fstest.MapFS{"app/Chart.yaml": {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")}}
	for name, text := range files {
		folder["app/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	loaded, err := chart.LoadFS(folder, "app")
	g.Expect(err).NotTo(HaveOccurred())
	tree, err := chart.ReadValuesFile("given", []byte(given))
	g.Expect(err).NotTo(HaveOccurred())
	values, err := chart.NewValues(tree)
	g.Expect(err).NotTo(HaveOccurred())
	return valuemap.New(loaded, tree), chart.Release{Name: "app", Namespace: "ns", Revision: 1, Chart: loaded, Values: values}
}

var shop = map[string]string{
	"Chart.yaml": `{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: store, alias: db, version: 1.0.0, condition: db.enabled, tags: [data]}]}`,
	"values.yaml": `{replicaCount: 1, backup: {enabled: false}, resources: {limits: {cpu: 1}}, dead: {a: 1}, db: {enabled: false, gone: 1},
  exports: {a: {b: 1}}}`,
	"values.schema.json": `{"properties": {"licence": {"required": ["accepted"]}}}`,
	"templates/a.yaml": `{{ .Values.replicaCount }} {{ toYaml .Values.resources }} {{ .Values.image.tag }} {{ .Values.licence.key }}
{{ if .Values.backup.enabled }}{{ .Values.backup.target.bucket }}{{ end }} {{ if .Values.debug }}on{{ end }} {{ tpl .Values.note . }}
{{ range .Values.hosts }}{{ .name }}{{ end }} {{ range $name, $job := .Values.jobs }}{{ $name }}{{ $job.schedule }}{{ end }}`,
	"charts/store/Chart.yaml":       "{apiVersion: v2, name: store, version: 1.0.0}",
	"charts/store/templates/a.yaml": "{{ .Values.size }} {{ .Values.global.registry }}",
}

func TestUnreadKeysAndWhatTheyMeant(t *testing.T) {
	for given, want := range map[string]string{
		"{backup: {target: {bucket: a}}, resources: {any: {key: 1}}, debug: {any: 1}}":                     "[]",
		"{db: {enabled: true, size: 1, global: {registry: a}}, global: {registry: a}, tags: {data: true}}": "[]",
		"{note: '{{ .Values.mine.a }}', mine: {a: 1}}":                                                     "[]",
		"{dead: {a: 1}, removed: null, licence: {accepted: true}, image: latest}":                          "[]",
		"{dead: {a: 2}}":                        "[dead>]",
		"{backup: {enable: true}}":              "[backup.enable>backup.enabled]",
		"{bakcup: {enabled: true, target: {}}}": "[bakcup>backup]",
		"{replica_count: 2, replicas: 2}":       "[replica_count>replicaCount replicas>replicaCount]",
		"{backup: {bucket: a}}":                 "[backup.bucket>backup.target.bucket]",
		"{image: {replicaCount: 2}}":            "[image.replicaCount>replicaCount]",
		"{limits: {cpu: 2}}":                    "[limits>resources.limits]",
		"{size: 2, db: {sise: 1}}":              "[db.sise>db.size size>db.size]",
		"{app: {replicaCount: 2}}":              "[app>replicaCount]",
		"{image.tag: a}":                        `[image\.tag>image.tag]`,
		"{backup: {tag: a}, other: {a: 1}}":     "[backup.tag> other>]",
		"{store: {size: 1}}":                    "[store>]",
		"{hosts: [{name: a}, {naem: b}]}":       "[hosts[1].naem>hosts[1].name]",
		"{jobs: {daily: {shedule: a}}}":         "[jobs.daily.shedule>jobs.daily.schedule]",
	} {
		g := NewWithT(t)
		values, _ := load(g, shop, given)
		told := lists.Map(values.Unread(), func(address chart.Address) string { return fmt.Sprint(address, ">", values.Meant(address)) })
		if got := fmt.Sprint(told); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

func TestAChartThatReadsNothingOrAll(t *testing.T) {
	g := NewWithT(t)
	for template, want := range map[string]string{"a: b": "[a]", "{{ toYaml .Values }}": "[]", "{{ if }}": "[]"} {
		values, _ := load(g, map[string]string{"templates/a.yaml": template}, "a: {b: 1}")
		g.Expect(fmt.Sprint(values.Unread())).To(Equal(want), template)
	}
}

func TestUnreadDefaults(t *testing.T) {
	g := NewWithT(t)
	values, _ := load(g, shop, "")
	g.Expect(fmt.Sprint(values.UnreadDefaults())).To(Equal("[db.gone dead]"))
}

func TestTheValuesBehindAField(t *testing.T) {
	g := NewWithT(t)
	values, release := load(g, map[string]string{
		"values.yaml":      "{enabled: false, image: {repository: nginx, tag: '1'}, port: 80, other: 8, token: abc}",
		"templates/_h.tpl": `{{ define "image" }}{{ .repository }}:{{ .tag }}{{ end }}`,
		"templates/a.yaml": `{{ if .Values.enabled }}
apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations:
    a.example/token: {{ b64enc .Values.token }}
spec:
  containers:
    - name: app
      image: {{ include "image" .Values.image }}
      resources: {{- toYaml .Values.resources | nindent 8 }}
      ports:
        - containerPort: {{ .Values.port | default .Values.other }}
      env:
        - {name: FIXED, value: a}
        {{- toYaml .Values.env | nindent 8 }}
{{ end }}
`}, "{enabled: true, resources: {limits: {cpu: 1}, requests: {cpu: 1}}, env: [{name: A, value: a}, {name: B, value: b}]}")
	objects, err := render.New(release, render.For("v1.34.0")).Draw(0)
	g.Expect(err).NotTo(HaveOccurred())
	const app = "spec.containers[app]."
	for _, c := range []struct {
		field string
		line  int
		want  string
	}{
		{"", 2, "[{enabled switches}]"},
		{"metadata.name", 0, "[]"},
		{"metadata.annotations.a.example/token", 7, "[{token fills} {enabled switches}]"},
		{app + "image", 0, "[{image.repository fills} {image.tag fills}]"},
		{app + "resources.requests.cpu", 0, "[{resources.requests.cpu fills}]"},
		{app + "ports[0].containerPort", 0, "[{port fills}]"},
		{app + "env[B].value", 0, "[{env[1].value fills}]"},
		{app + "readinessProbe", 0, "[]"},
	} {
		if got := fmt.Sprint(values.OfField(objects[0], c.field, result.Location{File: "templates/a.yaml", Line: c.line})); got != c.want {
			t.Errorf("%s: got %s, want %s", c.field, got, c.want)
		}
	}
}

func TestTheValuesBehindAnError(t *testing.T) {
	g := NewWithT(t)
	values, _ := load(g, map[string]string{
		"templates/a.yaml": "{{ .Values.image.tag }}\n{{ if .Values.a }}\n{{ fail \"no\" }}\n{{ end }}\n{{ .Values.absent.key }}",
	}, "{image: nginx, a: true}")
	for line, want := range map[int]string{1: "[{image fills}]", 3: "[{a switches}]", 5: "[]"} {
		g.Expect(fmt.Sprint(values.OfLines(result.Location{File: "templates/a.yaml", Line: line}))).To(Equal(want))
	}
}
