package samples

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

const (
	pod       = "apiVersion: v1\nkind: Pod\nspec:\n"
	container = pod + "  containers:\n  - name: app\n"
	service   = "apiVersion: v1\nkind: Service\nspec:\n"
	configMap = "apiVersion: v1\nkind: ConfigMap\ndata:\n"
	custom    = "apiVersion: example.com/v1\nkind: Widget\nspec:\n"
)

func sourceOf(t *testing.T, values, schema, template string) *Source {
	t.Helper()
	files := fstest.MapFS{
		"app/Chart.yaml":         {Data: []byte("apiVersion: v2\nname: app\nversion: 1.0.0\n")},
		"app/values.yaml":        {Data: []byte(values)},
		"app/templates/all.yaml": {Data: []byte(template)},
	}
	if schema != "" {
		files["app/values.schema.json"] = &fstest.MapFile{Data: []byte(schema)}
	}
	loaded, err := chart.LoadFS(files, "app")
	if err != nil {
		t.Fatal(err)
	}
	parts, err := loaded.Parts()
	if err != nil {
		t.Fatal(err)
	}
	return Of(flow.Of(loaded), parts)
}

var ordinal = regexp.MustCompile(`(?i)(example|managed|owner)[-_]\d+(-\d+)?`)

func shown(values []any) string {
	encoded, _ := json.Marshal(append([]any{}, values...))
	return ordinal.ReplaceAllString(strings.ReplaceAll(string(encoded), `"`, "'"), "$1")
}

func TestFor(t *testing.T) {
	const pullSecrets = "[[{'name':'example'},{'name':'example-b'}]]"
	for name, c := range map[string]struct{ values, schema, template, path, want string }{
		"a switch": {values: "a: false", template: "{{ if .Values.a }}{{ end }}", want: "[true,false]"},
		"by its field, whatever its name": {
			values: "a: []", template: pod + "  imagePullSecrets: {{ toYaml .Values.a | nindent 4 }}", want: pullSecrets,
		},
		"by its field, though the default is of another kind": {
			values: "a: {}", template: pod + "  imagePullSecrets: {{ toYaml .Values.a | nindent 4 }}", want: pullSecrets,
		},
		"as text for tpl": {
			values: `a: ""`, template: pod + "  imagePullSecrets:\n    {{- tpl .Values.a . | nindent 4 }}",
			want: `['- name: example\n- name: example-b\n']`,
		},
		"by the name of a field at the wrong depth": {
			values: "a: []", template: container + "    imagePullSecrets: {{ toYaml .Values.a | nindent 6 }}", want: pullSecrets,
		},
		"a number for a number's field": {values: `a: ""`, template: pod + "  priority: {{ .Values.a }}", want: "[3]"},
		"the choices of a field": {
			values: "a: ClusterIP", template: service + "  type: {{ .Values.a }}", want: "['ClusterIP','NodePort','LoadBalancer']",
		},
		"a number and a percentage": {
			values: "a: 2", template: "apiVersion: policy/v1\nkind: PodDisruptionBudget\nspec:\n  minAvailable: {{ .Values.a }}", want: "[1,'50%']",
		},
		"a tag that looks like a number": {values: "tag: v1", path: "tag", template: container + "    image: app:{{ .Values.tag }}", want: "['10.1']"},
		"base64 for a Secret": {
			values: `password: ""`, path: "password", template: "apiVersion: v1\nkind: Secret\ndata:\n  p: {{ .Values.password }}", want: "['ZXhhbXBsZQ==']",
		},
		"an enum behind a reference": {
			values: `a: ""`, schema: `{"properties": {"a": {"$ref": "#/$defs/m"}}, "$defs": {"m": {"enum": ["x", "z"]}}}`,
			template: custom + "  a: {{ .Values.a }}", want: "['x','z']",
		},
		"what a schema asks of an item": {
			values:   "a: []",
			schema:   `{"properties": {"a": {"type": "array", "items": {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer", "minimum": 5}}}}}}`,
			template: custom + "  a: {{ toJson .Values.a }}", want: "[[{'n':5}]]",
		},
		"a comment":                      {values: "a: []\n# - b: $name", template: custom + "  a: {{ toJson .Values.a }}", want: "[[{'b':'$name'}]]"},
		"not a comment's placeholder":    {values: "a: []\n# - b: <yours>", template: custom + "  a: {{ toJson .Values.a }}", want: "[]"},
		"nothing where nothing tells":    {values: "a: {}", template: custom + "  a: {{ toJson .Values.a }}", want: "[]"},
		"nothing beside a plain default": {values: "a: x", template: custom + "  a: {{ .Values.a }}", want: "[]"},
		"any map for a file": {
			values: "a: {}", template: configMap + "  f: |\n    {{- toYaml .Values.a | nindent 4 }}", want: "[{'example':'blue','example-b':'green'}]",
		},
		"the keys that a range needs": {
			values: "a: []",
			template: container + "    volumeMounts:\n{{- range .Values.a }}\n    - name: {{ .name }}\n      readOnly: {{ .locked }}\n" +
				"{{- with .part }}\n      subPath: {{ . }}\n{{- end }}\n{{- end }}",
			want: "[[{'locked':true,'name':'example'}]]",
		},
		"names for a range of names": {
			values: "pullSecrets: []", path: "pullSecrets",
			template: pod + "  imagePullSecrets:\n{{- range .Values.pullSecrets }}\n  - name: {{ . }}\n{{- end }}", want: "[['example','example-b']]",
		},
		"a map of variables": {
			values: "env: {}", path: "env",
			template: container + "    env:\n{{- range $k, $v := .Values.env }}\n    - name: {{ $k }}\n      value: {{ $v }}\n{{- end }}",
			want:     "[{'EXAMPLE':'true','EXAMPLE_B':'blue'}]",
		},
		"by its last word":        {values: `dbURL: ""`, path: "dbURL", template: configMap + "  a: {{ .Values.dbURL }}", want: "['https://example.example.com']"},
		"not by a part of a word": {values: `transport: ""`, path: "transport", template: configMap + "  a: {{ .Values.transport }}", want: "['example']"},
	} {
		if c.path == "" {
			c.path = "a"
		}
		if got := shown(sourceOf(t, c.values, c.schema, c.template+"\n").For(flow.Path(c.path))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestNamesDifferButForAMountAndItsVolume(t *testing.T) {
	s := sourceOf(t, "extraVolumes: []\nextraVolumeMounts: []\nglobal: {extraVolumes: []}", "", container+
		"    volumeMounts: {{ toYaml .Values.extraVolumeMounts | nindent 6 }}\n"+
		"  volumes:\n{{ toYaml .Values.extraVolumes | indent 4 }}\n{{ toYaml .Values.global.extraVolumes | indent 4 }}\n")
	nameAt := func(path flow.Path) any { return valueAt(s.For(path), "*.*.name") }
	if mount, volume := nameAt("extraVolumeMounts"), nameAt("extraVolumes"); mount == nil || mount != volume {
		t.Errorf("the mount is of %v, and the volume is %v", mount, volume)
	}
	if name := nameAt("global.extraVolumes"); name == nameAt("extraVolumes") {
		t.Errorf("two lists have the volume %v", name)
	}
}
