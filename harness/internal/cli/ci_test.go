package cli

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
)

func TestAMatrixLosesNoRunAndDoublesNone(t *testing.T) {
	g := NewWithT(t)
	_, stdout, _ := run(t, "list", "--format", "github-matrix", "--shards", "7")
	var matrix struct{ Include []matrixJob }
	g.Expect(json.Unmarshal([]byte(stdout), &matrix)).To(Succeed())
	g.Expect(matrix.Include).To(ContainElements(matrixJob{"helm3-7", "helm3", "7/7"}, matrixJob{"argocd-1", "argocd", "1/7"}, HaveField("Engines", "kubectl")))

	catalogue, err := harness.Load()
	g.Expect(err).NotTo(HaveOccurred())
	names := func(engines []string, shard string) (all []string) {
		entries, err := batch.Entries(catalogue, engines)
		g.Expect(err).NotTo(HaveOccurred())
		for _, entry := range trial.Share(trial.Options{Shard: shard}, entries) {
			all = append(all, entry.Script.Name+" "+entry.Choice.ID.String())
		}
		return all
	}
	var dealt []string
	for _, job := range matrix.Include {
		dealt = append(dealt, names(strings.Split(job.Engines, ","), job.Shard)...)
	}
	g.Expect(slices.Sorted(slices.Values(dealt))).To(Equal(slices.Sorted(slices.Values(names(nil, "")))))
}

func TestAMatrixHasAJobForEachRelease(t *testing.T) {
	_, stdout, _ := run(t, "list", "never-ready-success", "--format", "github-matrix", "--engines", "flux@2.7,helm@4.2.0,helm@3.9.0,flux+legacy,helm@v3.9.0+nowait")
	NewWithT(t).Expect(stdout).To(MatchJSON(`{"include": [
		{"name": "helm@3.9.0-1", "engines": "helm@3.9.0,helm@v3.9.0+nowait", "shard": "1/1"},
		{"name": "helm@4.2.0-1", "engines": "helm@4.2.0", "shard": "1/1"},
		{"name": "flux-1", "engines": "flux+legacy", "shard": "1/1"},
		{"name": "flux@2.7-1", "engines": "flux@2.7", "shard": "1/1"}]}`))
}

// The action's script runs this test binary as seatrial, on a pull request that breaks one chart of two.
func TestTheActionChecksWhatAPullRequestChanged(t *testing.T) {
	for _, mode := range []string{"check", "lint"} {
		t.Run(mode, func(t *testing.T) { runTheAction(t, mode) })
	}
}

func runTheAction(t *testing.T, mode string) {
	g := NewWithT(t)
	script, err := filepath.Abs("../../../.github/actions/seatrial/run.sh")
	g.Expect(err).NotTo(HaveOccurred())
	temp := t.TempDir()
	workspace := write(t, t.TempDir(), map[string]string{"charts/app/Chart.yaml": "1.0.0", "charts/other/Chart.yaml": "1.0.0"})
	crds := write(t, t.TempDir(), map[string]string{
		"Chart.yaml":       "{apiVersion: v2, name: operator, version: 1.0.0}",
		"templates/a.yaml": "{{ required \"a value\" .Values.a }}",
		"crds/a.yaml":      "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {names: {kind: A}}}",
	})
	const history = `git init -qb trunk && git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm base &&
		mkdir charts/app/templates && echo '{{' >charts/app/templates/a.yaml`
	g.Expect(command.Command{Name: "bash", Args: []string{"-c", history}, Dir: workspace}.Run(t.Context())).To(Succeed())
	self, err := os.Executable()
	g.Expect(errors.Join(err, os.Symlink(self, filepath.Join(temp, "seatrial")))).To(Succeed())

	out, err := command.Command{Name: script, Dir: workspace, Env: []string{
		asCommand + "=1", "PATH=" + temp + ":" + os.Getenv("PATH"), "XDG_CACHE_HOME=" + temp, "RUNNER_TEMP=" + temp, "GITHUB_WORKSPACE=" + workspace,
		"GITHUB_OUTPUT=" + temp + "/output", "GITHUB_STEP_SUMMARY=" + temp + "/summary", "GITHUB_BASE_REF=trunk",
		"INPUT_CRDS=" + crds + "\n",
		"INPUT_COMMAND=" + mode, "INPUT_ENGINES=helm@3.12.3,helm4", "INPUT_CHANGED=true", "INPUT_ARGS=--set=a=$(touch evaluated) b",
	}}.Output(t.Context())
	g.Expect(err).To(MatchError(ContainSubstring("exit status 1")))
	g.Expect(out).To(And(ContainSubstring("::error file=charts/app/templates/a.yaml,"), ContainSubstring("Upgrades start from"), Not(ContainSubstring("other"))))
	g.Expect(os.ReadFile(temp + "/summary")).To(ContainSubstring("invalid-manifest"))
	g.Expect(out).To(ContainSubstring("Warning: only the crds/ of"))
	g.Expect(strings.Contains(out, "charts/app was not explored")).To(Equal(mode == "lint"), out)
	g.Expect(os.ReadFile(temp + "/output")).To(ContainSubstring("status=1"))
	g.Expect(filepath.Glob(temp + "/seatrial-reports.*/report.sarif")).To(HaveLen(1))
	g.Expect(filepath.Join(workspace, "evaluated")).NotTo(BeAnExistingFile())
}

// The pull request deletes a claim. The inputs that plan has no flag for are ignored.
func TestTheActionPlansAPullRequest(t *testing.T) {
	g := NewWithT(t)
	script, err := filepath.Abs("../../../.github/actions/seatrial/run.sh")
	g.Expect(err).NotTo(HaveOccurred())
	workspace := write(t, t.TempDir(), map[string]string{
		"charts/app/Chart.yaml": "1.0.0",
		"charts/app/templates/claim.yaml": "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: rows}\n" +
			"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n",
	})
	const history = `git init -qb trunk && git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm base &&
		rm charts/app/templates/claim.yaml`
	g.Expect(command.Command{Name: "bash", Args: []string{"-c", history}, Dir: workspace}.Run(t.Context())).To(Succeed())

	for accept, status := range map[string]string{"": "1", "Namespace/other\nPersistentVolumeClaim/rows\n": "0"} {
		temp := t.TempDir()
		self, err := os.Executable()
		g.Expect(errors.Join(err, os.Symlink(self, filepath.Join(temp, "seatrial")))).To(Succeed())
		err = command.Command{Name: script, Dir: workspace, Env: []string{
			asCommand + "=1", "PATH=" + temp + ":" + os.Getenv("PATH"), "XDG_CACHE_HOME=" + temp, "RUNNER_TEMP=" + temp, "GITHUB_WORKSPACE=" + workspace,
			"GITHUB_OUTPUT=" + temp + "/output", "GITHUB_STEP_SUMMARY=" + temp + "/summary", "GITHUB_BASE_REF=trunk",
			"INPUT_COMMAND=plan", "INPUT_ENGINES=helm4", "INPUT_CHANGED=true", "INPUT_STAND_IN=true", "INPUT_EXPLORE=true", "INPUT_ACCEPT=" + accept,
		}}.Run(t.Context())
		g.Expect(err == nil).To(Equal(status == "0"), "%v", err)
		g.Expect(os.ReadFile(temp + "/output")).To(ContainSubstring("status=" + status))
		g.Expect(os.ReadFile(temp + "/summary")).To(ContainSubstring("Lost:\n  PersistentVolumeClaim/rows"))
	}
}

// actionlint reads workflows alone, so this holds the action to the same rule.
func TestNoExpressionReachesAShell(t *testing.T) {
	g := NewWithT(t)
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	text, err := os.ReadFile("../../../.github/actions/seatrial/action.yml")
	g.Expect(errors.Join(err, kubeyaml.Unmarshal(text, &action))).To(Succeed())
	g.Expect(action.Runs.Steps).To(HaveEach(HaveField("Run", Not(ContainSubstring("${{")))))
}

func TestShardsMergeIntoOneReport(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(write(t, t.TempDir(), map[string]string{
		"app/Chart.yaml": "1.0.0", "app/values.schema.json": `{"properties": {"password": {"pattern": "^[0-9]+$"}}}`,
		"app/templates/secret.yaml": "{kind: Secret, metadata: {name: a}, stringData: {password: {{ .Values.password }}}}",
		"later.json":                `{"schemaVersion": 2, "runs": {}}`, "other.json": `{"name": "a"}`,
	}))
	for _, shard := range []string{"1", "2", "3"} {
		run(t, "check", "app", "--set", "password=open-sesame", "--shard", shard+"/3", "--report-json", shard+".json")
	}
	status, stdout, _ := run(t, "report", "1.json", "2.json", "3.json", "1.json", "--report-json", "all.json")
	g.Expect(stdout).To(And(ContainSubstring("4 runs: 0 passed, 4 failed"), ContainSubstring("'[secret]' does not match")))
	g.Expect(status).To(BeZero())
	g.Expect(os.ReadFile("all.json")).NotTo(ContainSubstring("sesame"))
	for file, want := range map[string]string{"later.json": "use a later one", "other.json": "no JSON report", "app/Chart.yaml": "no JSON report"} {
		status, _, stderr := run(t, "report", file)
		g.Expect(stderr).To(ContainSubstring(want))
		g.Expect(status).To(Equal(2))
	}
}

func TestTheShellCompletesEnginesAndScenarios(t *testing.T) {
	_, stdout, _ := run(t, "__complete", "check", "--engines", "helm3,")
	NewWithT(t).Expect(stdout).To(ContainSubstring("helm3,flux+legacy\n"))
	_, stdout, _ = run(t, "__complete", "run", "hook-needs-s")
	NewWithT(t).Expect(stdout).To(ContainSubstring("hook-needs-secret\n"))
}

func TestTheDoctorGivesAFixForWhatIsMissing(t *testing.T) {
	status, stdout, _ := run(t, "doctor")
	NewWithT(t).Expect(stdout).To(MatchRegexp(`(?s)✗ runtime.*Fix: start Docker.*✗ images.*✗ actor.*Fix: go is not on the PATH`))
	NewWithT(t).Expect(status).To(Equal(2))
}
