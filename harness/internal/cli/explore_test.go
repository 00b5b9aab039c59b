package cli

import (
	"encoding/json"
	"regexp"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
	"mvdan.cc/sh/v3/shell"

	"github.com/seatrial/seatrial/harness/result"
)

// exploredChart has faults behind a switch, a key that needs escaping, a text that looks like a number, a list's item, an API and a long name.
func exploredChart(t *testing.T) string {
	broken := func(name, condition string) string {
		return "{{ if " + condition + " }}\n" + object("v1", "ConfigMap", name, "data: {a: 1}") + "{{ end }}\n"
	}
	return chartOf(t, map[string]string{
		"values.yaml": `{"on": false, "a.b,c": false, "mode": "", "users": [], "url": ""}`,
		"templates/a.yaml": broken("switch", ".Values.on") + broken("key", `index .Values "a.b,c"`) +
			broken("text", `eq .Values.mode "1"`) + broken("quote", `eq .Values.mode "it's --on, or not"`) +
			broken("api", `.Capabilities.APIVersions.Has "example.com/v1"`),
		"templates/b.yaml": "{{ range .Values.users }}\n" + broken("item", ".admin") + "{{ end }}",
		"templates/c.yaml": object("v1", "Service", "{{ .Release.Name }}-web-frontend", "spec: {type: ExternalName, externalName: a.example.com}"),
		"templates/d.yaml": object("v1", "Secret", "login",
			"stringData:\n  url: {{ required `a url` .Values.url | quote }}\n  password: {{ (first .Values.users).password | quote }}"),
		"ci/one-values.yaml": "users: [{admin: false, password: " + exploredPassword + "}]",
	})
}

const exploredPassword = "Zq8rT2vLx9KpW4mB"

func lintFindings(t *testing.T, args ...string) (findings []result.Finding, outputs map[string]string) {
	_, outputs = everyOutput(t, args...)
	var report result.Report
	NewWithT(t).Expect(json.Unmarshal([]byte(outputs["json"]), &report)).To(Succeed())
	for _, run := range report.Runs {
		for _, step := range run.Steps {
			findings = append(findings, step.Findings...)
		}
	}
	return findings, outputs
}

func TestTheCommandOfAnExploredFindingShowsItAgain(t *testing.T) {
	g := NewWithT(t)
	findings, outputs := lintFindings(t, exploredChart(t), "--explore", "--set=url=a")
	g.Expect(findings).To(And(HaveLen(7), HaveEach(HaveField("With", Not(BeNil())))), "%s", outputs["stdout"])
	for _, f := range findings {
		words, err := shell.Fields(f.With.Command, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(words[:2]).To(HaveExactElements("seatrial", "lint"))
		again, _ := lintFindings(t, words[2:]...)
		g.Expect(again).To(ContainElement(And(HaveField("Message", f.Message), HaveField("With", BeNil()))), f.With.Command)
	}
	for format, text := range outputs {
		g.Expect(text).NotTo(ContainSubstring(exploredPassword), format)
		if format != "stderr" {
			g.Expect(text).To(ContainSubstring("--set on=true"), format)
		}
	}
}

func TestExploringGivesTheSameReportOnAnyNumberOfProcessors(t *testing.T) {
	folder := exploredChart(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	_, one := everyOutput(t, folder, "--explore")
	runtime.GOMAXPROCS(8)
	_, many := everyOutput(t, folder, "--explore")
	// Each command has a cache of its own, and its private files there.
	private := regexp.MustCompile(`@\S+/seatrial/values/\w+`)
	NewWithT(t).Expect(private.ReplaceAllString(many["json"], "")).To(And(Equal(private.ReplaceAllString(one["json"], "")), ContainSubstring(`"with"`)))
}
