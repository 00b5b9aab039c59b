package sourcemap

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	helmchart "helm.sh/helm/v3/pkg/chart"
	helmengine "helm.sh/helm/v3/pkg/engine"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/harness/internal/proptest"
)

const mainFile = "app/templates/main.yaml"

func executeWithHelm(templates map[string]string) (map[string]string, error) {
	loaded := &helmchart.Chart{Metadata: &helmchart.Metadata{Name: "app"}}
	for name, text := range templates {
		loaded.Templates = append(loaded.Templates, &helmchart.File{Name: strings.TrimPrefix(name, "app/"), Data: []byte(text)})
	}
	return helmengine.Render(loaded, map[string]any{"Values": map[string]any{
		"on": true, "list": []any{"a", "b"}, "tree": map[string]any{"a": map[string]any{"b": 1}, "c": "two\nlines"},
		"padded": "\u00a0\v x \u0085\n", "template": "on: {{ .Values.on }}\n{{- include \"leaf\" . }}",
	}})
}

// checkMarked holds each marked rendering of a chart to the plain one, and each line that it gives to its file.
// It reports whether the chart renders.
func checkMarked(g Gomega, main, other, helpers string) bool {
	templates := map[string]string{mainFile: main, "app/templates/other.yaml": other, "app/templates/_helpers.tpl": helpers}
	chart := Chart{Name: "app", Execute: executeWithHelm}
	for name, text := range templates {
		chart.Files = append(chart.Files, File{Name: name, Path: name, Chart: "app", Text: text})
	}
	m := New(func() (Chart, error) { return chart, nil })
	m.open()

	plain, err := executeWithHelm(templates)
	if err != nil {
		for _, location := range m.locateError(err.Error()) {
			g.Expect(location.Line).To(BeNumerically("<=", len(m.files[location.File].lineStarts())))
		}
		return false
	}
	outputs := []*output{m.together(m.files[mainFile])}
	// Rendering one file may fail for want of another.
	if alone := m.alone(m.files[mainFile]); alone != nil {
		outputs = append(outputs, alone)
	}
	for _, marked := range outputs {
		g.Expect(marked).NotTo(BeNil(), "the marked chart does not render")
		g.Expect(marked.text).To(Equal(plain[mainFile]))
		places := badYAML(marked)
		for _, object := range marked.objects() {
			for field := range object.fields() {
				if node, _ := findField(object.node, field); node != nil {
					places = append(places, object.stackOf(node)...)
				}
			}
		}
		for _, p := range places {
			g.Expect(p.line).To(And(BeNumerically(">=", 1), BeNumerically("<=", len(p.file.lineStarts()))))
			p.quotable(slices.ContainsFunc(places, origin.writesSecretData))
		}
	}
	return true
}

// templateOf draws a template whose blocks are nested at most so deep, and that may include the named ones.
func templateOf(depth int, names ...string) *rapid.Generator[string] {
	texts := []string{
		"\n", "\r\n", "\n\n", " ", "\t", "\u00a0", "a: b\n", "é: 'x'\r\n", "  - item\n", "---\n", "# note\n",
		"text: |\n  one\n\n  two\n", "text: >-\n  ", "flow: { ", "}", "-",
	}
	values := []string{
		`$.Values.absent`, `$.Values.padded`, `$.Values.padded | trim`, `-1`, `""`, "`{{\r\n`", `"{"`, `/* a` + "\n" + `comment */`,
		`$x := 1`, `toYaml $.Values.tree`, `toYaml $.Values.tree | nindent 2`, `tpl $.Values.template $`, `$.Template.Name`,
	}
	calls := []string{
		`template "%s" $`, `include "%s" $`, `include "%s" $ | nindent 4`, `include "%s" $ | trim`, `include "%s" $ | indent 2 | trim`,
		`nindent 2 (include "%s" $)`, `trim (include "%s" $) | nindent 2`, `(include "%s" $)`, `include (print "%s") $`,
		`include "%s" $ | sha256sum`, `include "%s" $ | quote`, `include "%s" $ | len`, `include "%s" $ | trim | empty`,
	}
	heads := []string{`if $.Values.on`, `if $.Values.absent`, `with $.Values.tree`, `range $.Values.list`, `range $k, $v := $.Values.tree`}
	part := rapid.Custom(func(t *rapid.T) string {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
		action := func(text string) string { return pick("{{", "{{- ") + text + pick("}}", " -}}") }
		switch kind := pick("text", "value", "call", "block"); {
		case kind == "value":
			return action(pick(values...))
		case kind == "call" && len(names) > 0:
			return action(fmt.Sprintf(pick(calls...), pick(names...)))
		case kind == "block" && depth > 0:
			head, body := pick(heads...), templateOf(depth-1, names...)
			text := action(head) + body.Draw(t, "")
			if strings.HasPrefix(head, "range") {
				text += pick("", action("break"), action("continue")) + body.Draw(t, "")
			}
			return text + pick("", action("else")+body.Draw(t, "")) + action("end")
		}
		return pick(texts...)
	})
	return rapid.Map(rapid.SliceOfN(part, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
}

func TestAMarkedRenderingWithoutItsMarkersIsThePlainOne(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		// tpl includes the leaf, which so must not call tpl.
		leaf := strings.ReplaceAll(templateOf(1).Draw(t, "leaf"), "tpl $.Values.template $", "1")
		helpers := `{{ define "leaf" }}` + leaf + `{{ end }}{{ define "branch" }}` + templateOf(1, "leaf").Draw(t, "branch") + `{{ end }}`
		other := templateOf(1, "leaf").Draw(t, "other")
		main := templateOf(2, "leaf", "branch", "app/templates/other.yaml").Draw(t, "main")
		if !checkMarked(NewGomega(func(message string, _ ...int) { t.Fatal(message) }), main, other, helpers) {
			t.Fatal("the drawn chart does not render")
		}
	})
}

// outOfScope matches a number that could make a long loop, and the characters of markers, at which the map gives up on purpose.
var outOfScope = regexp.MustCompile(`\d[\w.]*\d|0[xX]|range[^}]*'|[\x01\x02]|\\[xuU0]|^\x{feff}`)

func FuzzSourceMap(f *testing.F) {
	const helpers = "{{- define \"leaf\" }}\n  a: {{ .Values.on }}\n{{ end }}{{ define \"pass\" -}} {{ toYaml . }} {{- end }}"
	f.Add("kind: Pod\nmetadata:\n  {{- include \"leaf\" . | trim | nindent 2 }}\nspec: {{ template \"pass\" .Values.list }}", "", helpers)
	f.Add("{{ range .Values.list }}\r\n---\r\nkind: Secret\r\ndata: &a\r\n  {{ . }}: |\r\n    x\r\nmore: {<<: *a}{{ end }}", "", helpers)
	f.Add("kind: List\nitems:\n- {name: {{ include \"app/templates/other.yaml\" . | quote }} }", "{{ tpl .Values.template . }}", helpers)
	f.Add("{{ block \"own\" . }}a: [b\n{{ else }}", "{{ with .Values.tree }}{{ .a.b.c }}{{ end }}", "")
	f.Add(`a: {{ include "app/templates/other.yaml" "not a map" }}`, "b", "")
	f.Fuzz(func(t *testing.T, main, other, helpers string) {
		if !outOfScope.MatchString(main) && !outOfScope.MatchString(other) && !outOfScope.MatchString(helpers) {
			checkMarked(NewWithT(t), main, other, helpers)
		}
	})
}
