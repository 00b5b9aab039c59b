package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

// object is a template in block style. Its annotations are lines such as "helm.sh/hook: pre-install".
func object(apiVersion, kind, name, rest string, annotations ...string) string {
	text := fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", apiVersion, kind, name)
	if len(annotations) > 0 {
		text += "  annotations:\n    " + strings.Join(annotations, "\n    ") + "\n"
	}
	return text + rest + "\n"
}

const lintedContainer = "      containers:\n        - name: main\n          image: app\n          "

func job(name, container string, annotations ...string) string {
	return object("batch/v1", "Job", name, "spec:\n  template:\n    spec:\n      restartPolicy: Never\n"+lintedContainer+container, annotations...)
}

func deployment(spec, container string) string {
	return object("apps/v1", "Deployment", "web",
		"spec:\n  "+spec+"\n  selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n    spec:\n"+lintedContainer+container)
}

func secret(name, value string, annotations ...string) string {
	return object("v1", "Secret", name, "stringData:\n  password: "+value, annotations...)
}

func chartOf(t *testing.T, files map[string]string) string {
	return write(t, write(t, filepath.Join(t.TempDir(), "app"), map[string]string{"Chart.yaml": "1.0.0"}), files)
}

func linted(t *testing.T, args ...string) (status int, found *result.Report, stdout string) {
	file := filepath.Join(t.TempDir(), "report.json")
	status, stdout, stderr := run(t, append([]string{"lint", "--report-json", file}, args...)...)
	data, err := os.ReadFile(file)
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), stderr)
	found, err = report.Read(data)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return status, found, stdout
}

// predicted gives the engines for which a finding is predicted, and one of those predictions.
func predicted(found *result.Report, id string) (engines []string, first result.Finding) {
	for _, run := range slices.Backward(found.Runs) {
		for _, step := range slices.Backward(run.Steps) {
			if at := slices.IndexFunc(step.Findings, func(f result.Finding) bool { return f.ID == id }); at >= 0 {
				engines, first = append(engines, run.Engine), step.Findings[at]
			}
		}
	}
	slices.Reverse(engines)
	return slices.Compact(engines), first
}

const (
	readsDB     = "envFrom:\n            - secretRef: {name: db}"
	preInstall  = "helm.sh/hook: pre-install"
	everyEngine = "helm3 helm4 flux argocd"
	// here marks the line that a finding must point at.
	here = " # here"
)

func TestLintPredictsACauseAtItsLine(t *testing.T) {
	for _, c := range []struct{ id, engines, earlier, template string }{
		{id: "hook-needs-later-resource", engines: everyEngine, template: secret("db", "x") + job("migrate", readsDB+here, preInstall)},
		{id: "hook-needs-later-resource", engines: "argocd", template: secret("db", "x") + job("migrate", readsDB+here, "helm.sh/hook: pre-upgrade")},
		{id: "hook-needs-later-resource", engines: "helm3 helm4 flux", template: secret("db", "x", preInstall) + job("a-migration", readsDB+here, preInstall)},
		{id: "needs-deleted-object", engines: everyEngine, template: secret("db", "x") + job("clean", readsDB+here, "helm.sh/hook: post-delete")},
		{id: "secret-regenerated", engines: everyEngine, template: secret("db", "{{ randAlpha 9 }}"+here)},
		{id: "secret-regenerated", engines: "argocd", template: `{{ $old := lookup "v1" "Secret" .Release.Namespace "db" }}` + "\n" +
			secret("db", `{{ dig "data" "password" (randAlpha 9 | b64enc) $old | b64dec }}`+here)},
		{id: "missing-key", engines: everyEngine, template: secret("db", "x") +
			deployment("", "env:\n            - name: A\n              valueFrom:\n                secretKeyRef: {name: db, key: pasword}"+here)},
		{id: "false-success", engines: "helm3", template: deployment("strategy: {rollingUpdate: {maxUnavailable: 1}}"+here, "")},
		{id: "service-selects-nothing", engines: everyEngine,
			template: deployment("", "") + object("v1", "Service", "web", "spec:\n  ports: [{port: 80}]\n  selector: {app: wbe}"+here)},
		{id: "immutable-field", engines: everyEngine, earlier: deployment("", ""),
			template: strings.Replace(strings.ReplaceAll(deployment("", ""), "app: web", "app: next"), "}}\n", "}}"+here+"\n", 1)},
	} {
		t.Run(c.id+" on "+c.engines, func(t *testing.T) {
			g := NewWithT(t)
			args := []string{chartOf(t, map[string]string{"templates/all.yaml": c.template})}
			if c.earlier != "" {
				args = append(args, "--upgrade-from", chartOf(t, map[string]string{"Chart.yaml": "0.9.0", "templates/all.yaml": c.earlier}))
			}
			_, found, stdout := linted(t, args...)
			engines, finding := predicted(found, c.id)
			g.Expect(strings.Join(engines, " ")).To(Equal(c.engines), stdout)
			before, _, _ := strings.Cut(c.template, here)
			line := 1 + strings.Count(before, "\n")
			g.Expect(finding.Basis).To(Equal(result.Predicted))
			g.Expect(finding.Locations[0]).To(And(HaveField("File", "templates/all.yaml"), HaveField("Line", line)), stdout)
			g.Expect(stdout).To(ContainSubstring(fmt.Sprintf("templates/all.yaml:%d\n", line)))
		})
	}
}

func TestLintFindsNoErrorInWhatTheUserSupplies(t *testing.T) {
	status, _, stdout := linted(t, chartOf(t, map[string]string{
		"templates/job.yaml":     job("migrate", readsDB, preInstall),
		"templates/monitor.yaml": `{{ if not (.Capabilities.APIVersions.Has "monitoring.example.com/v1") }}{{ fail "no operator" }}{{ end }}` + "\n" + object("monitoring.example.com/v1", "Monitor", "web", ""),
	}))
	NewWithT(t).Expect(status).To(BeZero(), stdout)
}

func TestLintFailsByFailOnAndTheConfig(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(chartOf(t, map[string]string{"templates/web.yaml": deployment("strategy: {rollingUpdate: {maxUnavailable: 1}}", "")}))
	status, _, _ := linted(t, ".")
	g.Expect(status).To(BeZero())
	status, _, _ = linted(t, ".", "--fail-on", "warning")
	g.Expect(status).To(Equal(1))
	write(t, ".", map[string]string{".seatrial.yaml": "apiVersion: seatrial/v1\nrules: [{accept: [{finding: false-success, reason: unused}]}]"})
	status, _, stdout := linted(t, ".", "--fail-on", "warning")
	g.Expect(stdout).To(ContainSubstring("Accepted: unused"))
	g.Expect(status).To(BeZero())
}

func TestLintQuotesNoSecret(t *testing.T) {
	g := NewWithT(t)
	folder := chartOf(t, map[string]string{"templates/all.yaml": secret("db", "{{ .Values.word }}\n  literal: hunter2-literal\n  literal: hunter2-again") +
		object("v1", "ConfigMap", "c", "  labels: {a: {{ .Values.word | quote }}}")})
	reports := t.TempDir()
	_, found, stdout := linted(t, folder, "--set", "word=hunter2 given!", "--annotate", "--report-sarif", reports+"/a", "--report-html", reports+"/b")
	engines, _ := predicted(found, "invalid-label")
	g.Expect(engines).NotTo(BeEmpty(), stdout)
	g.Expect(fmt.Sprint(stdout, found)).NotTo(ContainSubstring("hunter2"))
	g.Expect(os.ReadFile(reports + "/a")).NotTo(ContainSubstring("hunter2"))
	g.Expect(os.ReadFile(reports + "/b")).NotTo(ContainSubstring("hunter2"))
}

func TestLintTakesTheFilesThatPreCommitGives(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(write(t, t.TempDir(), map[string]string{
		"README.md": "", "app/Chart.yaml": "1.0.0", "app/templates/a.yaml": secret("a", "x"), "other/Chart.yaml": "1.0.0",
		"app/charts/sub/Chart.yaml": "1.0.0", "app/charts/sub/templates/b.yaml": secret("db", "x") + job("migrate", readsDB, preInstall),
	}))
	status, found, stdout := linted(t, "README.md", "app/templates/a.yaml", "app/charts/sub/templates/b.yaml", "--engines", "helm4")
	g.Expect(found.Runs).To(ConsistOf(HaveField("Chart", "app")))
	g.Expect(stdout).To(ContainSubstring("At app/charts/sub/templates/b.yaml:"))
	g.Expect(status).To(Equal(1))

	status, _, stderr := run(t, "lint", "README.md")
	g.Expect(stderr).To(ContainSubstring("no chart holds it: README.md"))
	g.Expect(status).To(BeZero())
}

func TestLintRendersEachStepAsItsEngineWould(t *testing.T) {
	g := NewWithT(t)
	_, found, stdout := linted(t, chartOf(t, map[string]string{
		"templates/a.yaml": secret("a", "x") + `{{ if .Release.IsUpgrade }}{{ required "give the old password" .Values.old }}{{ end }}`,
	}))
	engines, finding := predicted(found, "invalid-manifest")
	g.Expect(engines).To(Equal([]string{"helm3", "helm4", "flux"}), stdout)
	g.Expect(finding.Locations).To(ConsistOf(HaveField("Line", 8)))
}
