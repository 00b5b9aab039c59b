package valuemap_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/render"
)

func TestAnErrorOfRenderingIsTracedToAShape(t *testing.T) {
	const hosts = "{{ range .Values.hosts }}\n# {{ .name }} {{ .path }}\n{{ end }}"
	for _, c := range []struct{ template, values, want string }{
		{hosts, "hosts: [{name: a}, b, c]", "hosts[1] is a string, not a map with keys such as name, path"},
		{"# {{ .Values.image.tag }}", "image: 'app:1'", "image is a string, not a map with the key tag"},
		{"# {{ .Values.image.tag }}", "image: [a]", "image is a list, not a map with the key tag"},
		{"# {{ .Values.db.auth.user }}", "db: {}", "db.auth is not set, not a map with the key user"},
		{`# {{ include "tag" .Values.image }}`, "image: 'app:1'", "image is a string, not a map with the key tag"},
		{"{{ range .Values.hosts }}{{ end }}", "hosts: a", "hosts is a string, not a list or a map"},
		{"# {{ .Values.user }} {{ b64enc .Values.pin }}", "{user: a, pin: 1234}", "pin is a number, not a string"},
		{"# {{ b64enc .Values.pin }}", "{}", "pin is not set, not a string"},
		{`# {{ eq .Values.mode "on" }}`, "mode: true", "mode is a boolean, not a string"},
		{"# {{ b64enc .Values.a }} {{ .Values.b }}", "{a: 1, b: 2}", ""},
		{`{{ fail "no" }} {{ .Values.a }}`, "a: 1", ""},
	} {
		for _, helm4 := range []bool{false, true} {
			g := NewWithT(t)
			values, release := load(g, map[string]string{
				"templates/all.yaml": c.template, "templates/_tag.tpl": "{{ define \"tag\" }}\n{{- .tag }}{{ end }}",
			}, c.values)
			release.Helm4 = helm4
			_, err := render.New(release, render.For("v1.34.0")).Draw(0)
			g.Expect(err).To(HaveOccurred(), c.template)
			got := ""
			if misfit, found := values.MisfitIn(err.Error()); found {
				got = misfit.Address.String() + " is " + misfit.Has + ", not " + misfit.Wanted
			}
			g.Expect(got).To(Equal(c.want), err.Error())
		}
	}
}
