package chart

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestSecretInputsAreFoundWithoutRendering(t *testing.T) {
	const values = `{"db": {"pin": "wanted1", "size": "other-1"}, "image": "other-2"`
	for name, c := range map[string]struct {
		files map[string]string
		more  string
	}{
		"beside another object": {files: map[string]string{"templates/a.yaml": "kind: Pod\na: {{ .Values.image }}\n---\nkind: Secret\na: {{ .Values.db.pin"}},
		"through a variable":    {files: map[string]string{"templates/a.yaml": "{{ $a := .Values.db.pin }}\n---\nkind: Secret\na: {{ $a }}"}},
		"through helpers": {files: map[string]string{
			"templates/a.yaml": `{kind: Secret, a: {{ include "url" . }}}`,
			"templates/_h.tpl": `{{ define "url" }}{{ template "x.y" . }}{{ end }}{{ define "x.y" }}{{ .Values.db.pin }}{{ end }}{{ define "z" }}{{ .Values.image }}{{ end }}`,
		}},
		"as an argument": {files: map[string]string{
			"templates/a.yaml": `{{ include "made" .Values.db.pin }}`, "templates/_h.tpl": `{{ define "made" }}{kind: Secret, a: {{ . }}}{{ end }}`,
		}},
		"in a flag":     {files: map[string]string{"templates/a.yaml": "args: [--size={{ .Values.db.size }}, \"--db-password={{ .Values.db.pin }}\"]"}},
		"in a variable": {files: map[string]string{"templates/a.yaml": "- name: DB_PASS\n  value: {{ .Values.db.pin }}\n- name: B\n  value: {{ .Values.db.size }}"}},
		"apart from conditions and labels": {files: map[string]string{
			"templates/a.yaml": "kind: Secret\nmetadata:\n  labels: {a: {{ .Values.other }} }\n{{ if .Values.other }}\na: {{ .Values.db.pin }}",
		}, more: `, "other": "other-3"`},
		"among the defaults": {files: map[string]string{"values.yaml": "env: {A: wanted1}", "templates/a.yaml": "{kind: Secret, a: {{ toJson .Values.env }}}"}},
	} {
		g := NewWithT(t)
		release := Release{Chart: load(g, c.files), Values: Values{JSON: []byte(values + c.more + "}")}}
		g.Expect(release.Inputs().Sent()).To(ConsistOf(HaveField("Text", "wanted1")), name)
	}
}
