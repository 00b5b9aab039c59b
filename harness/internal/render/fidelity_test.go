package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	action3 "helm.sh/helm/v3/pkg/action"
	loader3 "helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	action4 "helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	loader4 "helm.sh/helm/v4/pkg/chart/v2/loader"
	release4 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// helmTemplate does what the command of that name does, with the release's SDK and none of our code.
func helmTemplate(r Renderer) (string, error) {
	archive := bytes.NewReader(r.Chart.Archive())
	if r.Helm4 {
		install := action4.NewInstall(action4.NewConfiguration())
		install.ReleaseName, install.Namespace, install.IsUpgrade = r.Name, r.Namespace, r.Revision > 1
		install.DryRunStrategy = action4.DryRunClient
		install.KubeVersion, _ = common.ParseKubeVersion(testCluster.Kubernetes)
		loaded, err := loader4.LoadArchive(archive)
		if err != nil {
			return "", err
		}
		made, err := install.Run(loaded, nil)
		if err != nil {
			return "", err
		}
		return made.(*release4.Release).Manifest, nil
	}
	install := action3.NewInstall(&action3.Configuration{Log: func(string, ...any) {}})
	install.ReleaseName, install.Namespace, install.IsUpgrade = r.Name, r.Namespace, r.Revision > 1
	install.DryRun, install.ClientOnly = true, true
	install.KubeVersion, _ = chartutil.ParseKubeVersion(testCluster.Kubernetes)
	loaded, err := loader3.LoadArchive(archive)
	if err != nil {
		return "", err
	}
	made, err := install.Run(loaded, nil)
	if err != nil {
		return "", err
	}
	return made.Manifest, nil
}

func bodies(objects manifest.Manifest) (texts []string) {
	for _, object := range objects {
		text, _ := json.Marshal(object.Body.Object)
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return texts
}

// expectAsHelm holds a chart to both SDKs, in an install and an upgrade that share a cache. It reports whether Helm 3 installs it.
func expectAsHelm(g *WithT, name string, files map[string]string) (installs bool) {
	release := firstInstall(load(g, files), `{}`)
	release.Cluster = testCluster.Cached()
	for variant := range 4 {
		release.Helm4, release.Revision = variant%2 == 1, 1+variant/2
		about := fmt.Sprintf("%s, variant %d", name, variant)
		text, wantErr := helmTemplate(release)
		installs = installs || variant == 0 && wantErr == nil
		objects, err := release.Draw(variant / 2)
		switch schemaErr := release.CheckSchema(); {
		case wantErr == nil:
			g.Expect(errors.Join(err, schemaErr)).To(Succeed(), about)
			want, err := manifest.Parse(text, "")
			g.Expect(err).NotTo(HaveOccurred(), about)
			g.Expect(bodies(objects)).To(Equal(bodies(want)), about)
		case strings.Contains(wantErr.Error(), "schema"):
			g.Expect(schemaErr).To(BeAssignableToTypeOf(&chart.BrokenValues{}), about)
		case strings.Contains(wantErr.Error(), "YAML parse error"):
			g.Expect(err).To(HaveOccurred(), about)
		default:
			g.Expect(err).To(MatchError(wantErr.Error()), about)
		}
	}
	return installs
}

const fidelityValues = `{none: null, hosts: [a.example], count: 3, map: {b: 1, a: 2}, text: "{{ until 2 }}{{ tpl .Values.inner . }}", inner: "{{ keys .Values.map | sortAlpha }}",
  broken: "{{ repeat 2 .Values.none.x }}"}`

func withAction(action string) map[string]string {
	return map[string]string{"values.yaml": fidelityValues, "templates/a.yaml": named("a") + "data:\n  a: |-\n    <" + action + ">\n"}
}

func TestReplacedFunctionsGiveWhatHelmsDo(t *testing.T) {
	for _, action := range []string{
		`{{ until 3 }}{{ until -2 }}{{ 2 | until }}{{ untilStep 5 0 -2 }}{{ untilStep 0 5 0 }}{{ untilStep 0 9000000000 -1 }}`,
		`{{ seq 3 }}|{{ seq 4 2 }}|{{ seq 0 2 7 }}|{{ seq }}|{{ "a" | repeat 3 }}|{{ "a" | indent (int .Values.count) }}|{{ "a" | nindent (add 4 1 | int) }}`,
		`{{ keys .Values.map (dict "c" 1) | sortAlpha }}{{ values .Values.map | len }}{{ keys .Values | len }}{{ keys dict | toJson }}`,
		`{{ tpl .Values.text . }}{{ . | tpl "{{ .Release.Name }}" }}{{ tpl (print "{{" "1}}") $ }}{{tpl ` + "`{{ \")\" }}`" + ` .}}`,
		`{{ randAlpha 7 | len }} {{ randNumeric 5 | regexMatch "^[0-9]{5}$" }} {{ randAscii -1 }} {{ randBytes 4 | len }} {{ randInt 3 4 }} {{ shuffle "aa" }}`,
		`{{ uuidv4 | regexMatch "^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$" }} {{ now | kindOf }} {{ gt now.Year 2020 }}`,
		`{{ "aba" | replace "a" .Release.Name }} {{ join .Release.Name (list 1 nil 2) }} {{ join .Release.Name .Values.none }} {{ (deepCopy .Values).map }}`,
		`{{ htpasswd "a:b" "c" }} {{ bcrypt (repeat 80 "a") }} {{ genPrivateKey "odd" }}`,
		`{{ range until 2 -}}  a  {{- else }}b{{ end }}{{ range $i, $v := list 1 2 }}{{ if $i }}{{ break }}{{ end }} {{ $v }}{{ end }}`,
		`{{ "now }} keys" }}{{/* range until }} */}}{{ '"' }}{{ $keys := 1 }}{{ $keys }}{{ .Values.now }}{ {{- range list 1 }}{{ end }}`,
		`{{ define "d" -}}  {{ if . }}{{ include "d" (rest .) }}x{{ end }}{{ end }}{{ include "d" (until 900) | len }}{{ block "e" 1 }}{{ template "d" list }}{{ end }}`,
	} {
		NewWithT(t).Expect(expectAsHelm(NewWithT(t), action, withAction(action))).To(BeTrue(), action)
	}
}

func TestErrorsAreHelmsOwn(t *testing.T) {
	for _, action := range []string{
		`{{ genSelfSignedCert "a" .Values.none .Values.hosts 1 }}`, `{{ genCA "a" .Values.count }}`, `{{ genCA "a" }}`,
		`{{ until .Values.count }}`, `{{ keys .Values.hosts }}`, `{{ keys .Values.none }}`, `{{ repeat -1 "a" }}`, `{{ tpl .Values.none . }}`, `{{ tpl .Values.broken . }}`,
		`{{ randAlpha 3 | len }}{{ range until 1 }}{{ fail "no" }}{{ end }}`, `{{ randInt 1 1 }}`,
		`{{ deepCopy .Values.none }}`, `{{ range until 1 }}`, `{{ tpl }}{{ end }}`,
	} {
		NewWithT(t).Expect(expectAsHelm(NewWithT(t), action, withAction(action))).To(BeFalse(), action)
	}
}

func TestTheLanguageIsHelms(t *testing.T) {
	for _, action := range []string{
		`{{ .Chart }}`, `{{ toJson .Chart }}`, `{{ .Chart.Annotations.a }}{{ .Chart.Keywords }}{{ .Chart.IsRoot }}{{ .Chart.Maintainers }}`, `{{ .Chart.name }}`,
		`{{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.HelmVersion.Version }} {{ .Template }} {{ .Release.Service }}`,
		`{{ (semver "1.2.3").Major }} {{ semver "1.2.3" }} {{ (semver "1.2.3").Compare (semver "1.0.0") }} {{ (split "." "a.b")._1 }}{{ (split "." "a")._4 }}`,
		`{{ printf "%s %v %d" .Values.none .Values.absent .Values.count }} {{ print 1 2 "a" nil }} {{ 1e3 }} {{ 0x10 }} {{ 0x1e }} {{ 0x1p20 }} {{ 'a' }} {{ 'e' }} {{ 1.0 }} {{ -0 }}`,
		`{{ eq .Values.count 3 }}`, `{{ eq .Values.count 3.0 }}`, `{{ eq .Values.none "a" }}`, `{{ eq .Values.absent nil }}`, `{{ lt .Values.absent 1 }}`,
		`{{ eq 1 2 1 }}`, `{{ eq .Values.map .Values.map }}`, `{{ ne (int64 1) 1 }}`, `{{ len .Values.absent }}`, `{{ len 1 }}`, `{{ len .Capabilities }}`,
		`{{ index .Values.hosts 1 }}`, `{{ index .Values.hosts .Values.count }}`, `{{ index "ab" 1 }}`, `{{ index .Values "none" "a" }}`, `{{ index .Values.map 1 }}`,
		`{{ index .Values }}`, `{{ (index .Values "none").a }}`, `{{ (.Values.absent).a.b }}`, `{{ $a := .Values.none }}{{ $a.b }}`, `{{ .Values.count.a }}`,
		`{{ range 3 }}{{ . }}{{ end }}`, `{{ range .Values.count }}{{ end }}`, `{{ range "a" }}{{ end }}`, `{{ range list nil }}{{ .a }}{{ end }}`,
		`{{ $i := 0 }}{{ $v := 0 }}{{ range $i, $v = list 4 5 }}{{ end }}{{ $i }}{{ $v }}`, `{{ with $a := "" }}{{ else with 2 }}{{ . }}{{ $a }}{{ end }}`,
		`{{ .Values.none | quote }}{{ .Values.absent | toYaml }}{{ .Values.absent | toString }}`, `{{ .Values.absent | upper }}`, `{{ hasKey .Values.absent "a" }}`,
		`{{ .Values.absent | keys }}`, `{{ trunc 1.0 "ab" }}`, `{{ trunc 1.5 "ab" }}`, `{{ ternary 1 2 .Values.none }}`, `{{ dig "map" "a" 0 .Values }}`,
		`{{ required "a" false }}{{ required "b" list }}`, `{{ required .Values.none 1 }}`, `{{ include "absent" . }}`, `{{ template "absent" }}`,
		`{{ tpl "{{ .a }}" (dict "a" 1) }}`, `{{ tpl "{{ . }}" nil }}`, `{{ tpl "{{ env 1 }}" . }}`, `{{ tpl "{{ fail .Release.Name }}" . }}`, `{{ call .Values.none }}`,
		`{{ (lookup "v1" "Secret" "a" "b").data }}{{ lookup "v1" "Secret" "" "" | len }}{{ getHostByName "localhost" }}`, `{{ .Values.Table "map" }}`,
		`{{ fromYaml "[" | keys }}{{ toToml .Values.map | trim | len }}{{ html "<" }}{{ urlquery .Values.absent }}{{ slice .Values.hosts 1 }}`,
	} {
		expectAsHelm(NewWithT(t), action, withAction(action))
	}
}

func TestWholeChartsRenderAsInHelm(t *testing.T) {
	const schema = `{"properties": {"a": {"type": "string"}}}`
	const child = "{apiVersion: v2, name: child, version: 1.0.0}"
	for name, files := range map[string]map[string]string{
		"a separator that lost its line break": {"templates/a.yaml": named("a") + "---\n{{- /* */ -}}\n" + named("b") + "--- # c\n  " + named("c")},
		"the end of a block scalar":            {"templates/a.yaml": named("a") + "data:\n  a: |+\n    x\n\n\n---\n" + named("b") + "data:\n  a: |\n    x"},
		"line ends of Windows":                 {"templates/a.yaml": strings.ReplaceAll("---\n"+named("a")+"---\n"+named("b"), "\n", "\r\n")},
		"an empty template of a name that is taken": {
			"templates/_a.tpl": `{{ define "x" }} {{/* include */}} {{ end }}`, "templates/_b.tpl": `{{ define "x" }}b{{ end }}`,
			"templates/a.yaml": named(`a{{ include "x" . }}`),
		},
		"a helper that asks two things": {
			"templates/_a.tpl": `{{ define "x" }}{{ and .Release.IsUpgrade (not (.Capabilities.APIVersions.Has "a.example/v1")) }}{{ end }}`,
			"templates/a.yaml": named(`a{{ include "x" . }}`),
		},
		"values that are replaced for the next template": {
			"templates/b.yaml": `{{ $_ := set . "Values" (dict "x" "x") }}`, "templates/a.yaml": named(`a{{ .Release.IsUpgrade }}{{ .Values.x }}`),
		},
		"values that one file merges into and another reads": {
			"values.yaml":      "{a: {x: p}, b: {z: q}}",
			"templates/c.yaml": `{{ $_ := merge .Values.a .Values.b }}`, "templates/b.yaml": named(`b{{ .Values.a.z }}{{ $_ := unset .Values.a "x" }}`),
			"templates/a.yaml": named(`a{{ .Values.a.x }}{{ .Values.a.z }}`),
		},
		"globals that a subchart writes to": {
			"values.yaml": "global: {a: {b: {c: p}, d: p}, list: [{e: p}]}", "charts/child/Chart.yaml": child,
			"charts/child/templates/a.yaml": `{{ with .Values.global }}{{ $_ := list (set .a.b "c" "q") (set .a "d" "q") (set (first .list) "e" "q") }}{{ end }}`,
			"templates/a.yaml":              named(`a{{ with .Values.global }}{{ .a.b.c }}{{ .a.d }}{{ (first .list).e }}{{ end }}`),
		},
		"a template that tpl defines": {
			"templates/_a.tpl": `{{ define "x" }}a{{ end }}{{ define "y" }}{{ include "x" . }}{{ end }}`,
			"templates/a.yaml": named("{{ tpl `{{ define \"x\" }}b{{ end }}{{ include \"y\" . }}{{ tpl \"{{/* */}}\" . }}` . }}{{ include \"y\" . }}"),
		},
		"a file that is included, and fails": {
			"templates/b.yaml": `{{ if .x }}{{ fail "no" }}{{ end }}`, "templates/a.yaml": `{{ include (print $.Template.BasePath "/b.yaml") (dict "x" 1) }}`,
		},
		"two files that fail":                       {"templates/a.yaml": `{{ fail "a" }}`, "templates/b.yaml": `{{ .Values.b.c }}`},
		"a function that only Helm 4 has":           {"templates/a.yaml": named(`a{{ mustToJson 1 }}`)},
		"a function that only Helm 4 has, in a tpl": {"templates/a.yaml": named(`a{{ tpl "{{ mustToJson 1 }}" . }}`)},
		"files": {
			"data/a.txt":       "a\nb",
			"templates/a.yaml": named(`a{{ .Files.Lines "data/a.txt" | len }}{{ range $name, $_ := .Files.Glob "data/*" }}{{ base $name }}{{ end }}{{ .Files.Get "b" }}`),
		},
		"a broken schema":           {"values.schema.json": `{"type": 5}`},
		"values against the schema": {"values.schema.json": schema, "values.yaml": "a: 1"},
		"a null for a subchart":     {"charts/child/Chart.yaml": child, "charts/child/values.schema.json": schema, "values.yaml": "child: {a: null}"},
		"a name that no one serves": {"values.schema.json": `{"$ref": "urn:example:a"}`, "templates/a.yaml": named("a")},
	} {
		expectAsHelm(NewWithT(t), name, files)
	}
}
