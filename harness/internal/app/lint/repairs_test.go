package lint

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render"
)

const (
	repairValues = `
hosts: [a, b]
replicas: 3
note: "see: here"
schedule: "*/5 * * * *"
my-db: {name: shop}
resources: {limits: {cpu: 1}, requests: {cpu: 1}}
labels: {a: one, b: two}
claim: {create: false}
token: ""
`
	repairHelpers = `{{- define "app.name" -}}{{ trunc 9 .Release.Name }}{{- end }}
{{- define "app.labels" -}}
a: one
b: two
{{- end }}`
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n"
	pod       = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers:\n    - name: app\n      image: app\n"
)

func rendererOf(t *testing.T, template string) render.Renderer {
	loaded, err := chart.LoadFS(fstest.MapFS{
		"app/Chart.yaml":             {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")},
		"app/values.yaml":            {Data: []byte(repairValues)},
		"app/templates/_helpers.tpl": {Data: []byte(repairHelpers)},
		"app/templates/a.yaml":       {Data: []byte(template)},
	}, "app")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return render.New(chart.Release{Name: "app", Namespace: "shop", Chart: loaded, Revision: 1}, render.For("v1.34.3"))
}

func TestATemplateThatFailsGetsTheEditThatMendsIt(t *testing.T) {
	ranging := func(body string) string { return configMap + "{{- range .Values.hosts }}\n" + body + "\n{{- end }}" }
	for name, c := range map[string]struct{ template, want string }{
		"a value in a range":       {ranging("  {{ . }}: {{ .Release.Name }}"), "a.yaml:7, write $.Release in place of .Release."},
		"an include in a range":    {ranging(`  {{ . }}: {{ include "app.name" . }}`), "a.yaml:7, pass $ in place of the dot."},
		"the same on two lines":    {ranging("  {{ . }}: {{ .Chart.Name }}\n  x{{ . }}: {{ .Chart.Name }}"), "a.yaml:7 and templates/a.yaml:8, write $.Chart"},
		"no context":               {configMap + `  a: {{ template "app.name" }}`, "pass the dot to the named template"},
		"a misspelt object":        {configMap + "  a: {{ .Value.note | quote }}", "write .Values in place of .Value."},
		"a misspelt template":      {configMap + `  a: {{ include "app.nmae" . }}`, "write app.name in place of app.nmae"},
		"another chart's template": {configMap + `  a: {{ include "oldshop.name" . }}`, "write app.name in place of oldshop.name"},
		"a hyphen in a key":        {configMap + "  a: {{ .Values.my-db.name }}", `write (index .Values "my-db" "name")`},
		"a float":                  {configMap + "  a: x{{ gt .Values.replicas 1 }}", "through int"},
		"an alert's label":         {configMap + `  a: "down: {{ $labels.pod }}"`, "Prometheus's action"},
		"indent after a trim":      {pod + "      resources:\n        {{- toYaml .Values.resources | indent 8 }}", "a.yaml:10, write nindent 8 in place of indent 8."},
		"indent after spaces":      {configMap + "  {{ toYaml .Values.labels | indent 2 }}", "nindent 2 in place of indent 2, and open it with {{-"},
		"a block beside its key":   {pod + "      resources: {{ toYaml .Values.resources }}", "a.yaml:9, end the action with | nindent 8"},
		"too little indent":        {configMap + "  c: three\n  {{- include \"app.labels\" . | nindent 1 }}", "write nindent 2 in place of nindent 1"},
		"a colon in a value":       {configMap + "  a: {{ .Values.note }}", "a.yaml:6, pipe the value through quote."},
		"a star in a value":        {configMap + "  a: {{ .Values.schedule }}", "pipe the value through quote"},
		"a colon within text":      {configMap + "  a: to {{ .Values.note }}", "put the value in double quotes"},
		"quoted twice":             {configMap + `  a: "{{ .Values.note | quote }}"`, "remove the quotes around the action"},
		"a stray quote":            {configMap + "  a: {{ .Values.note | quote }}\"\n  b: two", "a.yaml:6, remove the stray quote"},
		"a trim that joins":        {configMap + "  a: {{ .Release.Name -}}\n  b: two", "a.yaml:6, write }} in place of -}}"},
		"a line out of place":      {pod + "       tty: true", "a.yaml:9, indent by 6 spaces, and not 7"},
		"a tab":                    {configMap + "\ta: one", "spaces in place of the tab"},
		"a guard by lookup":        {configMap + `{{- if not (lookup "v1" "Secret" "shop" "db") }}{{ fail "no Secret" }}{{ end }}`, "lookup finds nothing"},
		"a guard beside lookup":    {configMap + `  a: {{ lookup "v1" "Secret" "shop" "db" | len }}{{ required "give it" .Values.absent }}`, ""},
		"a guard":                  {configMap + `  a: {{ required "give it" .Values.absent }}`, ""},
		"no end":                   {configMap + "{{- if .Values.note }}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, renderer := NewWithT(t), rendererOf(t, c.template)
			g.Expect(renderer.Draw(0)).Error().To(HaveOccurred())
			if c.want == "" {
				g.Expect(repairOf(renderer)).To(BeEmpty())
			} else {
				g.Expect(repairOf(renderer)).To(ContainSubstring(c.want))
			}
		})
	}
}

func TestAMissingObjectIsTracedToTheValueThatWouldRenderIt(t *testing.T) {
	under := func(condition string) string {
		return waking(rendererOf(t, "{{- if "+condition+" }}\n"+configMap+"{{- end }}"), "ConfigMap/app")
	}
	g := NewWithT(t)
	g.Expect(under("and .Values.claim.Create .Values.token")).To(HaveSuffix("only if claim.Create is set and token is set. The values have create there: correct the condition, if that is meant."))
	g.Expect(under(".Values.claim.create")).To(HavePrefix("templates/a.yaml renders ConfigMap/app only if claim.create is true."))
	g.Expect(under(".Values.claim.enabled")).To(ContainSubstring("claim.enabled is set"))
	g.Expect(under("and .Values.note .Values.token")).To(ContainSubstring("token is set"))
	g.Expect(under("not .Values.note")).To(ContainSubstring("note is empty"))
	g.Expect(under("and .Values.claim.create .Values.token")).To(ContainSubstring("claim.create is true and token is set"))
	g.Expect(under(".Values.note")).To(BeEmpty(), "it is rendered")
}
