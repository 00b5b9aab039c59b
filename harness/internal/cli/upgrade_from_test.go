package cli

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

// hookBeforeItsSettings hangs in an install, and not in an upgrade.
const hookBeforeItsSettings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: seed, annotations: {helm.sh/hook: pre-install}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, envFrom: [{configMapRef: {name: settings}}]}]}}}
`

func selecting(label string) string {
	return strings.ReplaceAll(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {selector: {matchLabels: {app: LABEL}}, template: {metadata: {labels: {app: LABEL}}, spec: {containers: [{name: a, image: a}]}}}
`, "LABEL", label)
}

func TestLintOfAnUpgrade(t *testing.T) {
	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	const closed = `{"additionalProperties": false}`
	for name, c := range map[string]struct {
		files  map[string]string
		args   []string
		status int
		says   string
		never  string
	}{
		"the change breaks a fresh install": {
			files: map[string]string{"app/templates/a.yaml": hookBeforeItsSettings}, status: 1, says: "✗ app install hook-needs-later-resource (error)",
		},
		"the change fixes a fresh install": {
			files: map[string]string{"old/templates/a.yaml": hookBeforeItsSettings, "app/templates/a.yaml": "# fixed"},
			says:  "(error, of the earlier chart)", never: "At app/",
		},
		"both charts have the fault": {
			files:  map[string]string{"old/templates/a.yaml": hookBeforeItsSettings, "app/templates/a.yaml": hookBeforeItsSettings},
			status: 1, says: "Failed: 1 error", never: "of the earlier chart",
		},
		"the change fixes a template": {
			files: map[string]string{"old/templates/a.yaml": "\n{{ .Values.a.b }}", "app/templates/a.yaml": "# fixed"},
			says:  "At templates/a.yaml:2 (in the earlier chart) 2 | {{ .Values.a.b }}",
		},
		"the change fixes Chart.yaml":  {files: map[string]string{"old/Chart.yaml": "name: [app"}, says: "of the earlier chart"},
		"the change breaks a template": {files: map[string]string{"app/templates/a.yaml": "{{"}, status: 1, never: "of the earlier chart"},
		"only the first of two breaks": {
			files: map[string]string{
				"old/templates/a.yaml": selecting("before"), "app/templates/a.yaml": selecting("web"),
				"mid/Chart.yaml": "{apiVersion: v2, name: app, version: 1.5.0}", "mid/templates/a.yaml": selecting("web"),
			},
			args: []string{"--upgrade-from", "mid"}, status: 1, says: "✗ app from 1.0.0 upgrade immutable-field",
		},
		"--only keeps the upgrades of what it names": {
			files: map[string]string{"old/templates/a.yaml": selecting("before"), "app/templates/a.yaml": selecting("web")},
			args:  []string{"--only", "app"}, status: 1, says: "immutable-field",
		},
		"an earlier chart cannot be fetched": {args: []string{"--upgrade-from", down.URL + "/app-0.9.0.tgz"}, status: 3, says: "not-tested"},
		"the user accepts that": {
			files: map[string]string{".seatrial.yaml": "{apiVersion: seatrial/v1, rules: [{accept: [{finding: not-tested, reason: It is gone.}]}]}"},
			args:  []string{"--upgrade-from", down.URL + "/app-0.9.0.tgz"}, says: "Accepted: It is gone.",
		},
		"the earlier chart refuses the user's values": {
			files: map[string]string{"old/values.schema.json": closed}, args: []string{"--set", "feature=on"}, status: 3, says: "cannot be installed with these values",
		},
		"the earlier chart refuses a new ci file": {
			files: map[string]string{
				"old/values.schema.json": closed, "app/ci/new-values.yaml": "feature: on",
				"old/templates/a.yaml": selecting("before"), "app/templates/a.yaml": selecting("web"),
			},
			status: 1, says: "immutable-field",
		},
		"an argument names nothing": {args: []string{"--upgrade-from", "./absent"}, status: 2, says: "--upgrade-from ./absent"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files := map[string]string{"app/Chart.yaml": "2.0.0", "old/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}"}
			maps.Copy(files, c.files)
			t.Chdir(write(t, t.TempDir(), files))
			status, stdout, stderr := run(t, append([]string{"lint", "app", "--engines", "helm3,helm4", "--upgrade-from", "old", "--annotate"}, c.args...)...)
			screen := strings.Join(strings.Fields(stdout+stderr), " ")
			g.Expect(status).To(Equal(c.status), screen)
			g.Expect(screen).To(ContainSubstring(c.says))
			if c.never != "" {
				g.Expect(screen).NotTo(ContainSubstring(c.never))
			}
			g.Expect(strings.Contains(screen, "::error")).To(Equal(c.status == 1), "only the new chart's faults are annotated")
		})
	}
}

func TestAnUnchangedEarlierChartAddsNoRun(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(write(t, t.TempDir(), map[string]string{"app/Chart.yaml": "2.0.0", "old/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}"}))
	run(t, "lint", "app", "--engines", "helm4", "--upgrade-from", "app", "--upgrade-from", "old", "--upgrade-from", "./old", "--report-json", "r.json")
	var found result.Report
	text, err := os.ReadFile("r.json")
	g.Expect(errors.Join(err, json.Unmarshal(text, &found))).To(Succeed())
	g.Expect(found.Runs).To(HaveExactElements(HaveField("UpgradeFrom", ""), HaveField("UpgradeFrom", "1.0.0")))
}
