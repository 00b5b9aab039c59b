package flow

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

const metadata = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

// helpers are in the manner of the libraries that public charts share.
const helpers = `
{{- define "render" -}}
{{- $text := typeIs "string" .value | ternary .value (.value | toYaml) }}
{{- if contains "{{" (toJson .value) }}{{ tpl $text .context }}{{ else }}{{ $text }}{{ end }}
{{- end }}
{{- define "merged" -}}
{{- $all := dict }}
{{- range .values }}{{ $all = include "render" (dict "value" . "context" $.context) | fromYaml | merge $all }}{{ end }}
{{- toYaml $all }}
{{- end }}
{{- define "wanted" }}{{ if and .Values.on (not .Values.existing) }}{{ true }}{{ end }}{{ end }}
{{- define "byPath" }}
{{- $at := .context.Values }}{{ range splitList "." .path }}{{ $at = index $at . }}{{ end }}{{ $at }}
{{- end }}
{{- define "deep" }}{{ range . }}{{ if kindIs "map" . }}{{ include "deep" . }}{{ end }}{{ end }}{{ end }}
`

func chartOf(t testing.TB, files map[string]string) *chart.Chart {
	t.Helper()
	folder := fstest.MapFS{"app/Chart.yaml": {Data: []byte(metadata)}, "app/templates/_helpers.tpl": {Data: []byte(helpers)}}
	for name, text := range files {
		folder["app/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	loaded, err := chart.LoadFS(folder, "app")
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func flowOf(t testing.TB, template string) *Flow {
	t.Helper()
	return Of(chartOf(t, map[string]string{"templates/a.yaml": template}))
}

// usesOf is such as "a:printed,tested b:ranged".
func usesOf(f *Flow) string {
	return strings.Join(lists.Map(f.Values, func(value *Value) string {
		kinds := lists.Unique(lists.Map(value.Uses, func(use Use) string { return string(use.Kind) }))
		return fmt.Sprintf("%s:%s", value.Path, strings.Join(slices.Sorted(slices.Values(kinds)), ","))
	}), " ")
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s\n got: %v\nwant: %v", what, got, want)
	}
}

func TestUses(t *testing.T) {
	for _, c := range []struct{ template, want string }{
		{`{{ .Values.a.b }}{{ $unused := .Values.c }}`, "a.b:printed"},
		{`{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ else }}{{ .Values.d }}{{ end }}`, "a:tested a.b:printed c:printed d:printed"},
		{`{{ range $k, $v := .Values.a }}{{ $k }}{{ $v.b }}{{ end }}`, "a:keyed,ranged a.*.b:printed"},
		{`{{ $x := .Values.a }}{{ if .Values.b }}{{ $x = .Values.c }}{{ end }}{{ $x.d }}`, "a.d:printed b:tested c.d:printed"},
		{`{{ $x := .Values.a }}{{ $x = .Values.b }}{{ $x }}`, "b:printed"},
		{`{{ $x := .Values.a }}{{ if true }}{{ $x := .Values.b }}{{ end }}{{ $x }}`, "a:printed"},
		{`{{ if false }}{{ .Values.a }}{{ end }}`, ""},
		{`{{ index .Values "a.b" "c" }}{{ get .Values.d "e" }}{{ (index .Values.f 0).g }}`, `a\.b.c:printed d.e:printed f.*.g:printed`},
		{`{{ (index .Values.a .Values.b).c }}`, "a.*.c:printed b:passed"},
		{`{{ range list "a" "b" }}{{ (index $.Values (printf "%sSide" .)).c }}{{ end }}`, "aSide.c:printed bSide.c:printed"},
		{`{{ dig "a" "b" 1 .Values.AsMap }}{{ hasKey .Values.c "d" }}`, "a.b:printed,tested c.d:tested"},
		{`{{ pluck "a" .Values.b .Values.c | first }}`, "b.a:printed,tested c.a:printed,tested"},
		{`{{ (coalesce .Values.a .Values.b).c }}`, "a:tested a.c:printed b:tested b.c:printed"},
		{`{{ (ternary .Values.a .Values.b .Values.c).d }}`, "a.d:printed b.d:printed c:tested"},
		{`{{ (mergeOverwrite (deepCopy .Values.a) .Values.b).c }}{{ .Values.a.d }}`, "a.c:printed a.d:printed b.c:printed"},
		{`{{ $_ := merge .Values.a .Values.b }}{{ .Values.a.c }}`, "a.c:printed b.c:printed"},
		{`{{ $_ := set .Values "a" (dict "b" .Values.c) }}{{ .Values.a.b.d }}`, "a.b.d:printed c.d:printed"},
		{`{{ $d := dict }}{{ if .Values.a }}{{ $_ := set $d "k" .Values.b }}{{ end }}{{ $d.k.c }}`, "a:tested b.c:printed"},
		{`{{ define "put" }}{{ $_ := set . "k" .v }}{{ end }}{{ $d := dict "v" .Values.a }}{{ include "put" $d }}{{ $d.k.b }}`, "a.b:printed"},
		{`{{ toYaml (pick .Values.a "b") }}{{ toYaml (omit .Values.c "d") }}`, "a.b:printed,tested c:printed"},
		{`{{ range concat .Values.a .Values.b }}{{ .c }}{{ end }}`, "a:ranged a.*.c:printed b:ranged b.*.c:printed"},
		{`{{ (toYaml .Values.a | fromYaml).b }}`, "a.b:printed"},
		{`{{ if regexMatch "x" .Values.a }}{{ end }}{{ toYaml .Values.b | sha256sum }}`, "a:passed b:passed"},
		{`{{ required "m" .Values.a }}`, "a:printed,required"},
		{`{{ include "byPath" (dict "path" "a.b" "context" $) }}`, "a.b:printed"},
		{`{{ define "second" }}{{ (index . 1).b }}{{ end }}{{ template "second" list .Values.c .Values.a }}`, "a.b:printed"},
		{`{{ define "for.x" }}{{ .Values.x }}{{ end }}{{ include (print "for." .Values.a) . }}`, "a:passed x:printed"},
		{`{{ tpl "{{ .Values.a }}" . }}{{ tpl (printf "{{ .Values.b.%s.c }}" .Values.d) . }}`, "a:printed b.*.c:passed d:printed,templated"},
		{`{{ include "deep" .Values.a }}`, "a:ranged a.*:ranged,tested a.*.*:ranged,tested a.*.*.*:lost,printed,tested"},
		{`{{ $last := dict }}{{ range .Values.a }}{{ $last.b }}{{ $last = . }}{{ end }}`, "a:ranged a.*.b:printed"},
		{`{{ $x := 1 }}{{ range .Values.a }}{{ $x = $.Values.b }}{{ if .c }}{{ break }}{{ end }}{{ $x = 2 }}{{ end }}{{ $x }}`, "a:ranged a.*.c:tested b:printed"},
		{`{{ $n := 0 }}{{ range .Values.a }}{{ if eq $n 5 }}{{ $.Values.b }}{{ end }}{{ $n = add1 $n }}{{ end }}`, "a:ranged b:printed"},
		{`{{ $s := "" }}{{ range .Values.a }}{{ if eq $s "xxx" }}{{ $.Values.b }}{{ end }}{{ $s = print $s "x" }}{{ end }}`, "a:ranged b:printed"},
		{`{{ if .Values.a }}`, ":lost"},
	} {
		expect(t, c.template, usesOf(flowOf(t, c.template)), c.want)
	}
}

func TestConditions(t *testing.T) {
	for _, c := range []struct{ test, want string }{
		{`and .Values.a (or .Values.b (not .Values.c))`, "and(a, or(b, not(c)))"},
		{`.Values.a | default .Values.b`, "or(a, b)"},
		{`eq (lower .Values.a) "x" "y"`, `or(equal(a, "x"), equal(a, "y"))`},
		{`eq (.Values.a | default "x") "x"`, `or(not(a), equal(a, "x"))`},
		{`ne (toString .Values.a) "<nil>"`, "present(a)"},
		{`has .Values.a (list "x" "y")`, `or(equal(a, "x"), equal(a, "y"))`},
		{`has "x" .Values.a`, `and(a, equal(a.*, "x"))`},
		{`gt (int .Values.a) 1`, "greater(a, 1)"},
		{`ge (len .Values.a) 2`, "longer(a, 1)"},
		{`until (int .Values.a)`, "greater(a, 0)"},
		{`hasKey .Values.a "b"`, "present(a.b)"},
		{`hasPrefix "x" .Values.a`, `contains(a, "x")`},
		{`typeIs "[]interface {}" .Values.a`, `kind(a, "slice")`},
		{`semverCompare ">1" .Values.a`, `semver(a, ">1")`},
		{`semverCompare ">=1.25-0" (trimPrefix "v" .Capabilities.KubeVersion.Version)`, `kubernetes(">=1.25-0")`},
		{`ge (int .Capabilities.KubeVersion.Minor) 21`, `not(kubernetes("<1.21-0"))`},
		{`.Capabilities.APIVersions.Has "x/v1"`, `api("x/v1")`},
		{`.Release.IsInstall`, "not(upgrade)"},
		{`(lookup "v1" "Secret" "" "x").data`, "lookup"},
		{`include "wanted" .`, "and(on, not(existing))"},
		{`eq (include "wanted" . | trim) "true"`, "and(on, not(existing))"},
		{`merge (dict) .Values.a .Values.b`, "or(a, b)"},
		{`regexMatch "x" .Values.a`, "unknown(a)"},
		{`eq .Chart.Name "other"`, "never"},
	} {
		f := flowOf(t, "{{ if "+c.test+" }}{{ end }}")
		expect(t, c.test, f.Branches[len(f.Branches)-1].Body.Condition, c.want)
	}
}

func TestBranches(t *testing.T) {
	f := flowOf(t, `{{ define "port" }}{{ if .open }}{{ end }}{{ end }}
{{ define "unused" }}{{ with .a }}{{ end }}{{ end }}
{{ if .Values.a }}{{ include "port" .Values.b }}
{{ else if eq .Values.c "x" }}{{ range .Values.d }}{{ include "port" . }}{{ end }}{{ end }}`)
	own := lists.Filter(f.Branches, func(b *Branch) bool { return b.File == "app/templates/a.yaml" })
	expect(t, "branches", strings.Join(lists.Map(own, func(b *Branch) string {
		return fmt.Sprint(b.Line, " ", b.Keyword, " ", b.Body.Reach, " ", b.HasElse, b.InElse, b.Templates)
	}), "\n"), `1 if or(and(a, b.open), and(not(a), equal(c, "x"), d, d.*.open)) false false [app/templates/a.yaml]
2 with never false false []
3 if a true false [app/templates/a.yaml]
4 if and(not(a), equal(c, "x")) false true [app/templates/a.yaml]
4 range and(not(a), equal(c, "x"), d) false false [app/templates/a.yaml]`)
	if own[4].Parent != own[3] || !slices.Equal(f.Value("c").Decides, own[3:4]) {
		t.Errorf("the range is not within the one branch that c decides")
	}
}

func TestConstants(t *testing.T) {
	f := flowOf(t, `{{ if eq .Values.a "x" }}{{ else if eq (.Values.a | default "y") "z" }}{{ end }}
{{ .Capabilities.APIVersions.Has "b/v1" }}{{ has "a/v1" .Capabilities.APIVersions }}{{ semverCompare "<1.30" .Capabilities.KubeVersion.Version }}`)
	expect(t, "constants", fmt.Sprint(f.Value("a").Constants, f.Value("a").Fallbacks, f.APIs, f.KubeVersions), "[x z] [y] [a/v1 b/v1] [<1.30]")
}

func TestGuards(t *testing.T) {
	f := flowOf(t, `{{ if .Values.a }}{{ required "give b" (.Values.b | default .Values.c) }}{{ end }}
{{- define "problem" }}{{ if .Values.d }}d is gone{{ end }}{{ end }}
{{- $all := without (append list (include "problem" .)) "" }}
{{- with join "\n" $all }}{{ fail (printf "invalid: %s" .) }}{{ end }}
{{ if false }}{{ fail "never" }}{{ end }}`)
	expect(t, "guards", lists.Map(f.Guards, func(g *Guard) string { return fmt.Sprintln(g.Line, g.Function, g.Paths, g.Message, g.Fails) }),
		[]string{"1 required [b c] give b and(a, not(b), not(c))\n", "4 fail [] invalid: \nd is gone d\n"})
}

func TestFields(t *testing.T) {
	f := Of(chartOf(t, map[string]string{"values.yaml": "kind: StatefulSet", "templates/NOTES.txt": "kind: {{ .Values.note }}", "templates/a.yaml": `
{{- define "container" -}}
- name: app
  image: "{{ .image }}:1"
{{- end }}
metadata:
  name: {{ .Values.name | quote }} # a comment
  labels: {{- include "merged" (dict "values" (list .Values.labels .Values.more) "context" $) | nindent 4 }}
  annotations:
    {{- range $key, $value := .Values.annotations }}
    {{ $key }}: {{ $value }}
    {{- end }}
apiVersion: apps/v1
kind: {{ .Values.kind }}
spec:
  {{- if .Values.scaled }}
  replicas: {{ .Values.replicas }}
  {{- else }}
  paused: {{ .Values.paused }}
  {{- end }}
  containers:
  {{- include "container" .Values | nindent 2 }}
    args: [{{ .Values.arg }}]
    env:
    - name: A
      value: {{ .Values.secret | b64enc }}
{{ toYaml .Values.env | indent 4 }}
    ports:
      - {{ toYaml .Values.port | nindent 8 }}
    resources: {{- toYaml (dict "limits" .Values.limits) | nindent 6 }}
  hostname: web
  {{- toYaml .Values.rest | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
data:
  "a.conf": |
    port: {{ .Values.inner }}
{{- range .Values.objects }}
---
{{ toYaml . }}
{{- end }}`}))
	for path, want := range map[Path]string{
		"name":          "{apps/v1 StatefulSet metadata.name false}",
		"labels":        "{apps/v1 StatefulSet metadata.labels false}",
		"more":          "{apps/v1 StatefulSet metadata.labels false}",
		"annotations.*": "{apps/v1 StatefulSet metadata.annotations.* false}",
		"replicas":      "{apps/v1 StatefulSet spec.replicas false}",
		"paused":        "{apps/v1 StatefulSet spec.paused false}",
		"image":         "{apps/v1 StatefulSet spec.containers.*.image true}",
		"arg":           "{apps/v1 StatefulSet spec.containers.*.args.* false}",
		"secret":        "{apps/v1 StatefulSet spec.containers.*.env.*.value true}",
		"env":           "{apps/v1 StatefulSet spec.containers.*.env false}",
		"port":          "{apps/v1 StatefulSet spec.containers.*.ports.* false}",
		"limits":        "{apps/v1 StatefulSet spec.containers.*.resources.limits false}",
		"rest":          "{apps/v1 StatefulSet spec false}",
		"inner":         `{v1 ConfigMap data.a\.conf true}`,
		"objects.*":     "{   false}",
		"note":          "{   false}",
	} {
		printed := lists.Filter(f.Value(path).Uses, func(use Use) bool { return use.Kind == Printed })
		expect(t, string(path), lists.Unique(lists.Map(printed, func(use Use) Field { return use.Field })), []string{want})
	}
}

func TestTemplatesInValuesAndFiles(t *testing.T) {
	c := chartOf(t, map[string]string{
		"values.yaml":      "a: {x: '{{ .Values.byDefault }}'}\nplain: '{{ .Values.notRun }}'",
		"files/one.conf":   "{{ .Values.byName }}",
		"conf/two.conf":    "{{ .Values.byGlob }}",
		"conf/other.txt":   "{{ .Values.notMatched }}",
		"templates/b.yaml": "{{ .Values.included }}",
		"templates/a.yaml": `{{ include "render" (dict "value" .Values.a "context" $) }}{{ .Values.plain }}
{{ tpl (.Files.Get "files/one.conf") . }}{{ tpl (.Files.Glob "conf/*.conf").AsConfig . }}
{{ include (print $.Template.BasePath "/b.yaml") . | sha256sum }}`,
	})
	paths := func(f *Flow) []Path { return lists.Map(f.Values, func(value *Value) Path { return value.Path }) }
	expect(t, "defaults", paths(Of(c)), "[a byDefault byGlob byName included plain]")
	expect(t, "templates", Of(c).Value("included").Templates, "[app/templates/a.yaml app/templates/b.yaml]")
	given := map[string]any{"a": []any{"{{ .Values.byUser }}"}, "plain": "{{ .Values.stillNot }}"}
	expect(t, "given", paths(With(c, given)), "[a byDefault byGlob byName byUser included plain]")
	if With(c, map[string]any{"a": "{{ .Release.Name }}-db"}) != Of(c) {
		t.Error("values that read no others have led to another analysis")
	}
}

func TestSubcharts(t *testing.T) {
	f := Of(chartOf(t, map[string]string{
		"Chart.yaml": metadata + `dependencies:
- {name: db, version: 1.0.0, alias: main, condition: "main.enabled,global.db", import-values: [{child: shared, parent: got}]}
- {name: db, version: 1.0.0, alias: spare, tags: [extra]}
- {name: lib, version: 1.0.0}`,
		"templates/a.yaml":              `{{ .Values.got.x }}{{ include "db.host" .Subcharts.main }}{{ include "lib.name" . }}`,
		"charts/db/Chart.yaml":          "apiVersion: v2\nname: db\nversion: 1.0.0",
		"charts/db/templates/a.yaml":    `{{ define "db.host" }}{{ .Values.host }}{{ end }}{{ if .Values.on }}{{ .Values.global.zone }}{{ end }}`,
		"charts/lib/Chart.yaml":         "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library",
		"charts/lib/templates/_n.tpl":   `{{ define "lib.name" }}{{ .Values.name }}{{ end }}`,
		"charts/lib/templates/not.yaml": `{{ .Values.notRendered }}`,
	}))
	expect(t, "uses", usesOf(f), "global.db:switch global.zone:printed got.x:printed main.enabled:switch main.host:printed main.on:tested "+
		"main.shared.x:printed name:printed spare.on:tested tags.extra:switch")
	expect(t, "subcharts", f.Subcharts,
		"[{main app/charts/main [main.enabled global.db] [] false} {spare app/charts/spare [] [tags.extra] false} {lib app/charts/lib [] [] true}]")
	expect(t, "branch", fmt.Sprint(f.Branches[0].File, " ", f.Branches[0].Chart, " ", f.Branches[0].Body.Reach),
		"app/charts/main/templates/a.yaml main and(enabled(main), main.on)")
}

func TestATemplateOfASubchartThatIsOffDoesNotHideAnother(t *testing.T) {
	f := Of(chartOf(t, map[string]string{
		"Chart.yaml":                metadata + "dependencies: [{name: a, version: 1.0.0, condition: a.enabled}, {name: b, version: 1.0.0}]",
		"charts/a/Chart.yaml":       "apiVersion: v2\nname: a\nversion: 1.0.0",
		"charts/a/templates/_h.tpl": `{{ define "name" }}{{ .Values.newer }}{{ end }}`,
		"charts/b/Chart.yaml":       "apiVersion: v2\nname: b\nversion: 1.0.0",
		"charts/b/templates/x.yaml": `{{ define "name" }}{{ .Values.older }}{{ end }}{{ include "name" . }}`,
	}))
	expect(t, "uses", usesOf(f), "a.enabled:switch b.newer:printed b.older:printed")
}

func reads(f *Flow, path Path) bool {
	return slices.ContainsFunc(f.Values, func(value *Value) bool {
		rest, isBelow := path.Below(value.Path)
		return isBelow && (rest == "" || slices.ContainsFunc(value.Uses, func(use Use) bool { return use.Kind.Whole() }))
	})
}

// Each of these would take for ever if it were followed to the end. All read a.b.
func TestEndlessTemplatesEnd(t *testing.T) {
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, `{{ define "t%d" }}{{ include "t%d" (list . 1) }}{{ include "t%[2]d" (list . 2) }}{{ end }}`, i, i+1)
	}
	repeated := func(start, step, end string) string { return start + strings.Repeat(step, 200) + end }
	for name, template := range map[string]string{
		"recursion":    `{{ define "r" }}{{ include "r" (dict "x" .) }}{{ .x.b }}{{ end }}{{ include "r" .Values.a }}`,
		"calls":        doubling.String() + `{{ define "t60" }}{{ . }}{{ end }}{{ include "t0" .Values.a }}`,
		"text":         repeated(`{{ $s := .Values.a.b }}`, `{{ $s = print $s $s }}`, `{{ if eq $s "x" }}{{ $s }}{{ end }}`),
		"constant":     repeated(`{{ $s := "xx" }}`, `{{ $s = replace "x" $s $s }}`, `{{ $s }}{{ .Values.a.b }}`),
		"list":         repeated(`{{ $l := list .Values.a }}`, `{{ $l = concat $l $l }}`, `{{ range $l }}{{ .b }}{{ end }}`),
		"choices":      repeated(`{{ $x := .Values.a }}`, `{{ if .Values.c }}{{ $x = default $x $x.d }}{{ end }}`, `{{ $x.b }}`),
		"tables":       repeated(`{{ $d := .Values.a }}`, `{{ $d = dict "l" $d "r" $d }}`, `{{ toYaml $d }}`),
		"merges":       repeated(`{{ $d := dict "v" .Values.a }}`, `{{ $d = merge (dict "v" $d) (deepCopy $d) }}`, `{{ toYaml $d }}`),
		"cycle":        `{{ $d := dict "v" .Values.a }}{{ $_ := set $d "d" $d }}{{ $_ = merge $d $d.d (deepCopy $d) }}{{ if $d }}{{ toYaml $d }}{{ end }}`,
		"loops":        repeated(``, `{{ range list 1 2 3 }}`, `{{ $.Values.a.b }}`+strings.Repeat(`{{ end }}`, 200)),
		"parentheses":  "{{ " + strings.Repeat("(", 2000) + ".Values.a.b" + strings.Repeat(")", 2000) + " }}",
		"tpl":          `{{ tpl "{{ tpl .t . }}{{ .v.b }}" (dict "t" "{{ tpl .t . }}" "v" .Values.a) }}`,
		"aliases":      `{{ $_ := set .Values.c "d" .Values }}{{ $_ = set .Values "c" .Values.c.d }}{{ .Values.c.d.c.d.a.b }}`,
		"walk by keys": `{{ $at := .Values }}{{ range .Values.keys }}{{ $at = index $at . }}{{ end }}{{ $at }}`,
	} {
		t.Run(name, func(t *testing.T) {
			if f := flowOf(t, template); !reads(f, "a.b") {
				t.Errorf("a.b is not read: %.300s", usesOf(f))
			}
		})
	}
}

func TestATemplateThatIsGivenUpLosesOnlyItsArgument(t *testing.T) {
	f := flowOf(t, `{{ define "hard" }}`+strings.Repeat(`{{ range list 1 2 3 }}`, 30)+`{{ $.b }}`+strings.Repeat(`{{ end }}`, 31)+
		`{{ include "hard" .Values.a }}{{ .Values.c }}`)
	expect(t, "uses", usesOf(f), "a:lost,printed c:printed")
}

func FuzzAnalyse(f *testing.F) {
	f.Add(helpers)
	f.Add(`{{ index }}{{ dig 1 }}{{ and }}{{ dict 1 }}{{ printf }}{{ join list }}{{ set . }}{{ eq 1 }}{{ .Files.Get }}{{ trunc 1e99 "a" }}{{ nil }}`)
	f.Add("- - :\n'\n#\n{{ .Values.a }}: [\n---\n{{ nindent -1 .Values.b }}{{ range $i, $v := 3 }}{{ continue }}{{ end }}{{ index (list) 1e99 }}")
	f.Fuzz(func(t *testing.T, template string) {
		for _, branch := range analyse(chartOf(t, map[string]string{"templates/a.yaml": template}), nil).Branches {
			if branch.Body.Reach == nil || branch.Else.Reach == nil || branch.Line < 1 {
				t.Errorf("incomplete branch: %+v", branch)
			}
		}
	})
}
