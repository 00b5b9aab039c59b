package render

import (
	"context"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

func TestARenderingWithoutEndIsStopped(t *testing.T) {
	for action, want := range map[string]string{
		`{{ tpl .Values.self . }}`: "1000 deep",
		`{{ define "a" }}{{ include "b" . }}{{ end }}{{ define "b" }}{{ template "a" . }}{{ end }}{{ include "a" . }}`: "1000 deep",
		`{{ include .Template.Name . }}`:                                     "1000 deep",
		`{{ until 9000000000 }}`:                                             "a.yaml:2: it makes a list",
		`{{ tpl "{{ seq 9000000000 }}" . }}`:                                 "a.yaml:2: it makes a list",
		`{{ untilStep 0 9223372036854775807 5000000000000000000 }}`:          "it makes a list",
		`{{ repeat 9000000000 "a" }}`:                                        "it makes a text",
		`{{ "a" | nindent 9000000000 }}`:                                     "it makes a text",
		`{{ $a := repeat 99999 "a" }}{{ replace "a" $a $a }}`:                "it makes a text",
		`{{ join (repeat 99999 "a") (until 99999) }}`:                        "it makes a text",
		`{{ $a := dict }}{{ set $a "a" $a | deepCopy }}`:                     "holds itself",
		`{{ randAlpha 9000000000 }}`:                                         "it makes a text",
		`{{ range 9000000000 }}{{ $_ := genPrivateKey "ed25519" }}{{ end }}`: "1000000 steps",
	} {
		g := NewWithT(t)
		// With lookup in a chart, Vet leaves a template's own errors to the engines.
		release := firstInstall(load(g, map[string]string{"templates/a.yaml": "{{/* lookup */}}\n" + action}), `{"self": "{{ tpl .Values.self . }}"}`)
		release.Cluster = testCluster.Cached() // it renders with both Helms
		g.Expect(release.Vet()).To(And(MatchError(chart.ErrTooLarge), MatchError(ContainSubstring(want))), action)
	}
}

func TestAnInterruptEndsARendering(t *testing.T) {
	g := NewWithT(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	release := firstInstall(load(g, map[string]string{"templates/a.yaml": `{{ range 900000 }}{{ end }}`}), `{}`)
	release.Cluster.Interrupt = ctx.Done()
	g.Expect(release.Draw(0)).Error().To(MatchError(context.Canceled))
}

func TestATemplateOfNoChartHasTheSameLimits(t *testing.T) {
	g := NewWithT(t)
	run := func(text string) (string, error) {
		return ExecuteBounded(template.New("t").Funcs(sprig.TxtFuncMap()), text, "a")
	}
	g.Expect(run(`{{ range until 2 }}{{ $ }}{{ end }}`)).To(Equal("aa"))
	g.Expect(run(`{{ until 9000000000 }}`)).Error().To(MatchError(chart.ErrTooLarge))
	g.Expect(run(`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`)).Error().To(MatchError(chart.ErrTooLarge))
}
