package request

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

// workspace is a working directory with files. A Chart.yaml may be given as its version alone.
func workspace(t *testing.T, files map[string]string) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HELM_CONFIG_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	write(t, files)
}

func write(t *testing.T, files map[string]string) {
	for name, text := range files {
		if filepath.Base(name) == "Chart.yaml" && !strings.Contains(text, "name:") {
			text = fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", filepath.Base(filepath.Dir(name)), text)
		}
		NewWithT(t).Expect(errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600))).To(Succeed())
	}
}

type stockCluster struct{}

func (stockCluster) Kubernetes(context.Context) (string, error) { return "v1.34.3", nil }

func prepare(t *testing.T, request Request, engines ...string) (*Prepared, error) {
	request.FailOn = "error"
	return Prepare(t.Context(), request, trial.Options{Engines: engines}, stockCluster{}, report.NewProgress(nil))
}

func prepared(t *testing.T, request Request, engines ...string) *Prepared {
	c, err := prepare(t, request, engines...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c
}

func (c *Prepared) runs() (names []string) {
	for _, t := range c.Trials {
		names = append(names, t.Script.Name+" on "+t.Choice.ID.String())
	}
	return names
}

func TestEachCIFileIsARunAndANearMissIsWarnedOf(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"charts/a/Chart.yaml": "1.0.0", "charts/a/.helmignore": "ci/", "charts/a/ci/ha-values.yaml": "", "charts/a/ci/min-values.yaml": "",
		"charts/a/ci/values-tls.yaml": "", "charts/a/ci/README.md": "", "charts/b/Chart.yaml": "1.0.0",
	})
	c := prepared(t, Request{AllEnginesFor: []string{"ci/ha-*"}}, "helm4", "argocd")
	g.Expect(c.runs()).To(HaveExactElements("a ha-values.yaml on helm4", "a ha-values.yaml on argocd", "a min-values.yaml on helm4", "b on helm4", "b on argocd"))
	g.Expect(c.Notes).To(And(ContainElement(ContainSubstring("ci/values-tls.yaml is not run")), Not(ContainElement(ContainSubstring("README")))))
	g.Expect(prepare(t, Request{AllEnginesFor: []string{"ha-value.yaml"}})).Error().To(MatchError(ContainSubstring(`did you mean "ha-values.yaml"?`)))
}

func TestValuesAreLayeredAsInHelm(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"a/Chart.yaml": "1.0.0", "a/ci/x-values.yaml": "{ci: 1, file: 0, list: [{x: 1, z: 2}]}", "f.yaml": "\ufefffile: 1\r\nrule: 0\r\n---\r\ngone: null\r\n", "cert": "pem",
		".seatrial.yml": "{apiVersion: seatrial/v1, rules: [{engine: argocd, values: {rule: 1}}, {valuesFile: other-values.yaml, values: {ci: 2}}]}",
	})
	c := prepared(t, Request{
		Charts: []string{"a"}, ValuesFiles: []string{"f.yaml"}, Set: []string{"list[0].x=5,text=1"}, SetString: []string{"text=007"},
		SetJSON: []string{`json={"a":[null]}`}, SetFile: []string{"cert=cert"},
	}, "helm3", "argocd+ssa")
	const want = `{"ci": 1, "file": 1, "rule": %d, "gone": null, "list": [{"x": 5, "z": 2}], "text": "007", "json": {"a": [null]}, "cert": "pem"}`
	for rule, trial := range c.Trials {
		values := trial.Script.Steps[0].Values
		g.Expect(values.JSON).To(MatchJSON(fmt.Sprintf(want, rule)))
		g.Expect(values.Integers).To(ConsistOf(chart.Integer{Path: "list[0].x", Value: 5}))
	}
}

func TestASkippedUpgradeLeavesLaterStepsOnTheInstalledChart(t *testing.T) {
	workspace(t, map[string]string{
		"a/Chart.yaml": "1.0.0", ".seatrial.yaml": "{apiVersion: seatrial/v1, rules: [{engine: flux, skip: {steps: [upgrade], reason: why}}]}",
	})
	NewWithT(t).Expect(prepared(t, Request{Charts: []string{"a"}}, "flux-model").Trials[0].Script.Steps).To(HaveExactElements(
		HaveField("Skipped", ""), HaveField("Skipped", "why"), HaveField("Chart.Version", "1.0.0"), HaveField("Action", result.Uninstall),
	))
}

func git(t *testing.T, line string) {
	run := command.New("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, strings.Fields(line)...)...)
	NewWithT(t).Expect(run.Run(t.Context())).To(Succeed())
}

func TestChangedChartsAndTheirEarlierSelves(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"ct.yaml":               "{chart-dirs: [stable], excluded-charts: 'old,older', target-branch: trunk, validate-maintainers: false}",
		"stable/app/Chart.yaml": "1.0.0", "stable/app/ci/a-values.yaml": "key: before", "stable/app-same/Chart.yaml": "1.0.0", "stable/old/Chart.yaml": "1.0.0",
		"stable/user/Chart.yaml": "{apiVersion: v2, name: user, version: 1.0.0, dependencies: [{name: part, version: '*', repository: 'file://../../part'}]}",
		"part/Chart.yaml":        "1.0.0",
	})
	for _, line := range []string{"init -b trunk", "add .", "commit -m base", "checkout -b work"} {
		git(t, line)
	}
	g.Expect(prepared(t, Request{Changed: true}).Notes).To(ContainElement(MatchRegexp(`No chart has changed since \w{12}, the merge base with trunk`)))

	write(t, map[string]string{"stable/app/Chart.yaml": "2.0.0", "stable/app/ci/a-values.yaml": "key: after", "stable/old/values.yaml": "", "part/values.yaml": ""})
	git(t, "add .")
	git(t, "commit -m work")
	write(t, map[string]string{"stable/new/Chart.yaml": "1.0.0"})
	c := prepared(t, Request{Changed: true, UpgradeFrom: []string{"merge-base"}}, "helm3")
	g.Expect(c.runs()).To(HaveExactElements(
		"app a-values.yaml on helm3", "app a-values.yaml from 1.0.0 on helm3", "new on helm3", "user on helm3", "user from 1.0.0 on helm3",
	))
	deploys := func(version, values string) OmegaMatcher {
		return And(HaveField("Chart.Version", version), HaveField("Values.JSON", MatchJSON(values)))
	}
	g.Expect(c.Trials[0].Script.Steps[0]).To(deploys("2.0.0", `{"key": "after"}`))
	g.Expect(c.Trials[1].Script.Steps[:2]).To(HaveExactElements(deploys("1.0.0", `{"key": "before"}`), deploys("2.0.0", `{"key": "after"}`)))
	g.Expect(c.Trials[4].Script.Steps[:2]).To(HaveExactElements(deploys("1.0.0", "{}"), deploys("1.0.1", "{}")))
	g.Expect("stable/user/charts").NotTo(BeAnExistingFile())

	here, err := os.Getwd()
	g.Expect(err).NotTo(HaveOccurred())
	t.Chdir(t.TempDir())
	git(t, "clone --depth 1 file://"+here+" .")
	g.Expect(prepare(t, Request{Changed: true})).Error().To(MatchError(ContainSubstring("fetch-depth: 0")))
	g.Expect(prepare(t, Request{UpgradeFrom: []string{"HEAD~1"}})).Error().To(MatchError(ContainSubstring("shallow clone")))
}

func TestARuleThatMatchesNoRunIsNamed(t *testing.T) {
	workspace(t, map[string]string{"app/Chart.yaml": "1.0.0", ".seatrial.yaml": "{apiVersion: seatrial/v1, rules: [{chart: App}, {chart: database}, {chart: app}, {chart: app, engine: argocd}]}"})
	notes := prepared(t, Request{Charts: []string{"app"}, Steps: []string{"install"}}, "helm3").Notes
	NewWithT(t).Expect(notes).To(ConsistOf(
		"Rule 1 of .seatrial.yaml (chart: App) matches no run of this check, so it has no effect. Did you mean app?",
		"Rule 2 of .seatrial.yaml (chart: database) matches no run of this check, so it has no effect.",
		ContainSubstring("Rule 4 of .seatrial.yaml (chart: app, engine: argocd) matches no run"),
	))
}

func TestEachEngineIsVettedWithItsOwnHelm(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0", "a/templates/a.yaml": `{{ mustToYaml (dict "kind" "ConfigMap") }}`})
	refused := func(request Request) (engines []string) {
		request.Charts = []string{"a"}
		for _, trial := range prepared(t, request, "helm3", "helm4", "flux", "flux-model", "argocd").Trials {
			if trial.Refusal != nil {
				g.Expect(trial.Refusal.Fix).To(ContainSubstring("renders with Helm 4, and this engine uses Helm 3"))
				engines = append(engines, trial.Choice.Listed)
			}
		}
		return engines
	}
	g.Expect(refused(Request{})).To(HaveExactElements("helm3"))
	older := func(id engine.ID) (engine.ID, string) {
		if id.Family == engine.ArgoCD {
			id.Served = "3.2.11"
		}
		return id, ""
	}
	g.Expect(refused(Request{Serve: older})).To(HaveExactElements("helm3", "argocd"))
}

func TestWhatWillTestNothingIsNoted(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{"charts/a/Chart.yaml": "1.0.0", "ct.yaml": "---\n# settings\n---\nexcluded-charts: [a]\n"})
	g.Expect(prepared(t, Request{}).Notes).To(ContainElements(ContainSubstring("first YAML document of ct.yaml is empty"), "a has no test hook, so there is no test step."))
	write(t, map[string]string{
		"ct.yaml":                   "# settings\n---\nremote: origin\n",
		"charts/a/templates/t.yaml": "{kind: Pod, metadata: {name: t, annotations: {helm.sh/hook: test}}}",
	})
	g.Expect(prepared(t, Request{Steps: []string{"test"}}).Notes).To(BeEmpty())
}

func TestARevisionThatCannotBeReadIsNotTested(t *testing.T) {
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0", "b/Chart.yaml": "1.0.0", ".gitattributes": "*.yaml filter=remote"})
	// The filter fails as LFS does for a file that it cannot fetch.
	for _, line := range []string{"init", "add .", "commit -m base", "config filter.remote.smudge false", "config filter.remote.required true"} {
		git(t, line)
	}
	c := prepared(t, Request{Charts: []string{"a", "b"}, UpgradeFrom: []string{"HEAD"}}, "helm3")
	fresh, untested := HaveField("Refusal", BeNil()), HaveField("Refusal.ID", "not-tested")
	NewWithT(t).Expect(c.Trials).To(HaveExactElements(fresh, untested, fresh, untested))
}
