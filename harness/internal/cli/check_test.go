package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// write makes files under a folder. A chart's Chart.yaml may be given as its version alone.
func write(t *testing.T, folder string, files map[string]string) string {
	for name, text := range files {
		file := filepath.Join(folder, name)
		if filepath.Base(name) == "Chart.yaml" && !strings.Contains(text, "name:") {
			text = fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", filepath.Base(filepath.Dir(file)), text)
		}
		NewWithT(t).Expect(errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600))).To(Succeed())
	}
	return folder
}

func TestCheckTellsAChartsOwnMistakeOnceWithNoCluster(t *testing.T) {
	const schema = `{"properties": {"replicas": {"type": "integer"}}}`
	for want, files := range map[string]map[string]string{
		"unclosed action":               {"templates/a.yaml": `{{ lookup "v1" "Secret" "" "" }} {{ .Values.x`},
		"got string, want integer":      {"values.schema.json": schema, "values.yaml": "replicas: two"},
		"): give a host":                {"templates/a.yaml": `{{ required "give a host" .Values.host }}`},
		"asks for Kubernetes":           {"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0, kubeVersion: <1.21}"},
		"cannot load Chart.yaml":        {"Chart.yaml": "name: [app"},
		"line 2 is indented with a tab": {"values.yaml": "a:\n\tb: 1\n"},
		"ci/a-values.yaml:":             {"ci/a-values.yaml": "a: [b"},
	} {
		t.Run(want, func(t *testing.T) {
			folder := write(t, write(t, filepath.Join(t.TempDir(), "app"), map[string]string{"Chart.yaml": "1.0.0"}), files)
			status, stdout, _ := run(t, "check", folder)
			NewWithT(t).Expect(strings.Count(strings.Join(strings.Fields(stdout), " "), want)).To(Equal(1), stdout)
			NewWithT(t).Expect(status).To(Equal(1))
		})
	}
}

func TestCheckLeavesToTheClusterWhatItMightCure(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"lookup":             {"templates/a.yaml": `{{ (lookup "v1" "Secret" "a" "b").data.key }}`},
		"an API":             {"templates/a.yaml": `{{ if not (.Capabilities.APIVersions.Has "a.b/v1") }}{{ fail "no" }}{{ end }}`},
		"the target version": {"templates/a.yaml": `{{ if semverCompare "<1.30" .Capabilities.KubeVersion.Version }}{{ fail "no" }}{{ end }}`},
	} {
		files["Chart.yaml"] = "1.0.0"
		status, _, stderr := run(t, "check", write(t, filepath.Join(t.TempDir(), "app"), files), "--engines", "helm3")
		NewWithT(t).Expect(stderr).To(ContainSubstring("1 run: 1 chart"), name)
		NewWithT(t).Expect(status).To(Equal(2), "there is no runtime here")
	}
}

func TestASchemaOutOfReachIsNotBlamedOnTheValues(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	folder := write(t, filepath.Join(t.TempDir(), "app"), map[string]string{"Chart.yaml": "1.0.0", "values.schema.json": `{"$ref": "` + server.URL + `/s.json"}`})
	status, _, stderr := run(t, "check", folder)
	g.Expect(stderr).To(ContainSubstring("--skip-schema-validation"))
	g.Expect(status).To(Equal(2))
	_, _, stderr = run(t, "check", folder, "--skip-schema-validation")
	g.Expect(stderr).To(ContainSubstring("4 runs"))
}

func TestWhatCheckLeavesOutIsSaidAndIsNoFailure(t *testing.T) {
	t.Chdir(write(t, t.TempDir(), map[string]string{
		"lib/Chart.yaml": "{apiVersion: v2, name: lib, version: 1.0.0, type: library}",
		"app/Chart.yaml": "1.0.0", "bad/Chart.yaml": "1.0.0", "bad/templates/a.yaml": "{{",
		"skip.yaml":   "{apiVersion: seatrial/v1, rules: [{chart: 'a*', skip: {reason: it needs a GPU}}]}",
		"accept.yaml": "{apiVersion: seatrial/v1, rules: [{accept: [{finding: invalid-manifest, reason: being rewritten}]}]}",
	}))
	for want, args := range map[string][]string{
		"a library chart cannot be installed": {"lib"},
		"it needs a GPU":                      {"app", "--config", "skip.yaml"},
		"Accepted: being rewritten":           {"bad", "--config", "accept.yaml"},
		"Shard 5/5 is empty":                  {"app", "--shard", "5/5"},
	} {
		status, stdout, _ := run(t, append([]string{"check"}, args...)...)
		NewWithT(t).Expect(strings.Join(strings.Fields(stdout), " ")).To(ContainSubstring(want))
		NewWithT(t).Expect(status).To(BeZero(), want)
	}
}

func TestWrongUseOfCheck(t *testing.T) {
	t.Chdir(write(t, t.TempDir(), map[string]string{
		"app/Chart.yaml": "1.0.0", "app.scenario.yaml": "mine",
		"typo.yaml":   "apiVersion: seatrial/v1\nrules:\n  - accept:\n      - finding: out-of-sinc\n",
		"kind.yaml":   "{kind: Cluster, apiVersion: kind.x-k8s.io/v1alpha4, networking: {podSubnet: 10.1.0.0/16}}",
		"kube.config": "contexts: [{name: staging, context: {}}]",
	}))
	for want, args := range map[string][]string{
		`name a chart`:                       {"check"},
		`no such Helm repository`:            {"check", "stable/app"},
		`did you mean "upgrade"?`:            {"check", "app", "--steps", "upgrades"},
		`rollback needs an upgrade`:          {"check", "app", "--steps", "rollback"},
		`did you mean "warning"?`:            {"check", "app", "--fail-on", "warn"},
		`--set a`:                            {"check", "app", "--set", "a"},
		`absent.yaml: no such file`:          {"check", "app", "-f", "absent.yaml"},
		`must be i/n`:                        {"check", "app", "--shard", "3/2"},
		`namespace "A_B"`:                    {"check", "app", "-n", "A_B"},
		`typo.yaml:4: unknown finding`:       {"check", "app", "--config", "typo.yaml"},
		`typo.yaml:4: reason is missing`:     {"check", "app", "--config", "typo.yaml"},
		`networking cannot be set`:           {"check", "app", "--kind-config", "kind.yaml"},
		`did you mean "staging"?`:            {"check", "app", "--kubeconfig", "kube.config", "--context", "stage"},
		`need --kubeconfig or --context`:     {"check", "app", "--install-controllers"},
		`app.scenario.yaml is there already`: {"init", "app"},
	} {
		status, _, stderr := run(t, args...)
		NewWithT(t).Expect(stderr).To(ContainSubstring(want))
		NewWithT(t).Expect(status).To(Equal(2), want)
	}
}

func TestAChartThatDoesNotRenderShowsNoValueOfItsSecret(t *testing.T) {
	const secret = "kind: Secret\nstringData:\n  pin: "
	for name, c := range map[string]struct {
		template, hidden string
		args             []string
	}{
		"a number from --set":  {secret + `{{ fail (print "bad " .Values.pin) }}`, "440918273", []string{"--set", "pin=440918273"}},
		"a number from a file": {secret + `{{ fail (print "bad " .Values.pin) }}`, "40918273", []string{"-f", "pin.yaml"}},
		"base64":               {secret + `{{ fail (b64enc .Values.pin) }}`, "c2VzYW1l", []string{"--set", "pin=sesame"}},
		"a YAML alias":         {secret + "{{ .Values.pin }}", "sesame", []string{"--set", "pin=*sesame"}},
		"an earlier chart":     {secret + `{{ fail .Values.pin }}`, "sesame", []string{"--set", "pin=sesame", "--upgrade-from", "app"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(write(t, t.TempDir(), map[string]string{"app/Chart.yaml": "1.0.0", "app/templates/a.yaml": c.template, "pin.yaml": "pin: 440918273"}))
			status, stdout, stderr := run(t, append([]string{"check", "app", "--report-json", "r.json"}, c.args...)...)
			saved, _ := os.ReadFile("r.json") // an error leaves none
			NewWithT(t).Expect(stdout + stderr + string(saved)).To(And(ContainSubstring("templates/a.yaml"), Not(ContainSubstring(c.hidden))))
			NewWithT(t).Expect(status).NotTo(BeZero())
		})
	}
}
