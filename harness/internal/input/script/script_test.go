package script_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// planOf scripts the keys of a scenario, which sits beside a few charts and files.
func planOf(t *testing.T, keys string) (*script.Script, error) {
	g := NewWithT(t)
	documents, err := yamlfile.Parse("s.yaml", []byte("{name: s, chart: app, "+keys+"}"))
	g.Expect(err).NotTo(HaveOccurred())
	s := &scenario.Scenario{File: "tests/s.yaml", FS: fstest.MapFS{
		"tests/app/Chart.yaml":  {Data: []byte("{apiVersion: v2, name: My_App, version: 1.0.0}")},
		"tests/next/Chart.yaml": {Data: []byte("{apiVersion: v2, name: next, version: 2.0.0}")},
		"tests/values.yaml":     {Data: []byte("{a: file, b: file, c: file, d: file}")},
		"tests/secret.yaml":     {Data: []byte("{apiVersion: v1, kind: Secret, metadata: {name: db}}")},
		"tests/empty.yaml":      {Data: []byte("# nothing")},
	}}
	g.Expect(yamlfile.Decode(documents[0], s)).To(BeEmpty())
	return script.New(script.Files{Scenario: s})
}

func mustPlan(t *testing.T, keys string) *script.Script {
	planned, err := planOf(t, keys)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return planned
}

func releases(p *script.Script) (described []string) {
	for _, step := range p.Steps {
		described = append(described, fmt.Sprintf("%s %d %s %s", step.Action, step.Revision, step.Chart.Version, step.Values.JSON))
	}
	return described
}

func TestEachStepKnowsWhatTheReleaseShouldBe(t *testing.T) {
	p := mustPlan(t, `steps: [{install: {values: {a: 1}}}, {upgrade: {chart: next}}, {test: {}}, {rollback: {}}, {redeploy: {}},
		{uninstall: {}}, {install: {version: 3.0.0}}]`)
	NewWithT(t).Expect(releases(p)).To(Equal([]string{
		`install 1 1.0.0 {"a":1}`, `upgrade 2 2.0.0 {}`, `test 2 2.0.0 {}`, `rollback 3 1.0.0 {"a":1}`, `redeploy 4 1.0.0 {"a":1}`,
		`uninstall 4 1.0.0 {"a":1}`, `install 1 3.0.0 {}`,
	}))
}

func TestAfterASkippedUpgradeTheReleaseStaysAsInstalled(t *testing.T) {
	g, p := NewWithT(t), mustPlan(t, `steps: [{install: {values: {a: 1}}}, {upgrade: {chart: next}}, {test: {}}, {redeploy: {}}]`)
	p.Skip(2, "no test")
	g.Expect(releases(p)[3]).To(Equal(`redeploy 3 2.0.0 {}`))
	p.Skip(1, "no upgrade")
	g.Expect(p.Steps[1].Skipped).To(Equal("no upgrade"))
	g.Expect(releases(p)[3]).To(Equal(`redeploy 2 1.0.0 {"a":1}`))
}

func TestValuesAreLaidInOrder(t *testing.T) {
	p := mustPlan(t, `valuesFiles: [values.yaml], values: {b: scenario, c: scenario, d: scenario}, set: [d=set], steps: [{install: {values: {c: step, d: step}}}]`)
	NewWithT(t).Expect(p.Steps[0].Values.JSON).To(MatchJSON(`{"a": "file", "b": "scenario", "c": "step", "d": "set"}`))
}

func TestSetOnOneStepDoesNotChangeTheScenario(t *testing.T) {
	g := NewWithT(t)
	values := scenario.Values{"db": map[string]any{"hosts": []any{"a"}, "port": 1}}
	files := script.Files{Scenario: &scenario.Scenario{Values: values, Set: []string{"db.hosts[0]=b"}}}
	g.Expect(files.Values(scenario.Values{"db": scenario.Values{"port": nil}})).To(HaveField("JSON", MatchJSON(`{"db": {"hosts": ["b"], "port": null}}`)))
	g.Expect(values).To(Equal(scenario.Values{"db": map[string]any{"hosts": []any{"a"}, "port": 1}}))
}

func TestAStepsTimesGoOverTheScenarios(t *testing.T) {
	g := NewWithT(t)
	g.Expect(mustPlan(t, `steps: [{install: {}}]`).Steps).To(HaveExactElements(HaveField("Timeout", script.DefaultTimeout)))
	g.Expect(mustPlan(t, `timeout: 1m, patience: 2s, steps: [{install: {}}, {test: {}, timeout: 5s, patience: 1s}]`).Steps).To(HaveExactElements(
		And(HaveField("Timeout", time.Minute), HaveField("Patience", 2*time.Second)),
		And(HaveField("Timeout", 5*time.Second), HaveField("Patience", time.Second)),
	))
}

func TestStepsOnTheCluster(t *testing.T) {
	web := HaveField("Object", timeline.Ref("Deployment/web"))
	p := mustPlan(t, `steps: [
		{apply: {files: [secret.yaml], manifests: [{apiVersion: v1, kind: Pod, metadata: {name: p}}]}},
		{patch: {object: Deployment/web, with: {spec: {paused: true}}}}, {scale: {object: Deployment/web, replicas: 0}},
		{exec: {object: Deployment/web, command: [ls]}}, {hold: {for: 3s}},
		{install: {}, during: [{when: Pod/p started, restart: {object: Deployment/web}}]}]`)
	NewWithT(t).Expect(p.Steps).To(HaveExactElements(
		HaveField("Objects", HaveExactElements(HaveField("Template", "secret.yaml"), HaveField("Template", "manifest 1"))),
		And(web, HaveField("Patch", MatchJSON(`{"spec": {"paused": true}}`))),
		And(web, HaveField("Patch", MatchJSON(`{"spec": {"replicas": 0}}`))),
		And(web, HaveField("Command", []string{"ls"})),
		HaveField("Hold", 3*time.Second),
		HaveField("During", HaveExactElements(And(web, HaveField("Action", result.Restart), HaveField("After", timeline.Ref("Pod/p")), HaveField("Verb", timeline.Verb("started"))))),
	))
}

func TestOnlyAnAppliedChartHasANameOfItsOwn(t *testing.T) {
	g, p := NewWithT(t), mustPlan(t, `steps: [{apply: {chart: next, release: db, namespace: data}}, {install: {}}]`)
	g.Expect(p.ReleaseOf(p.Steps[0], "run")).To(And(HaveField("Name", "db"), HaveField("Namespace", "data")))
	g.Expect(p.ReleaseOf(p.Steps[1], "run")).To(And(HaveField("Name", "my-app"), HaveField("Namespace", "run")))
	g.Expect(script.ReleaseName(strings.Repeat("a", 52) + ".b")).To(Equal(strings.Repeat("a", 52)))
}

func TestTheDigestCoversWhatIsDoneAndNotWhatIsExpected(t *testing.T) {
	g, digest := NewWithT(t), mustPlan(t, `steps: [{install: {}}]`).Digest
	g.Expect(mustPlan(t, `description: new, steps: [{install: {}, expect: {claim: stuck}}]`).Digest).To(Equal(digest))
	for _, keys := range []string{
		`steps: [{install: {values: {a: 1}}}]`, `steps: [{install: {chart: next}}]`, `steps: [{install: {}}, {test: {}}]`,
		`standIn: true, steps: [{install: {}}]`, `release: other, steps: [{install: {}}]`,
		`steps: [{install: {}, during: [{when: Pod/p started, delete: {object: Pod/p}}]}]`,
	} {
		g.Expect(mustPlan(t, keys).Digest).NotTo(Equal(digest), keys)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for keys, want := range map[string]string{
		`steps: [{install: {chart: absent}}]`:                          "chart absent: there is nothing at tests/absent",
		`valuesFiles: [absent.yaml], steps: [{install: {}}]`:           "tests/absent.yaml",
		`set: [a], steps: [{install: {}}]`:                             `set a: key "a" has no value`,
		`steps: [{apply: {files: [empty.yaml]}}]`:                      "empty.yaml holds no object",
		`steps: [{apply: {manifests: [{apiVersion: v1, kind: Pod}]}}]`: "manifest 1: each object needs apiVersion, kind and metadata.name",
	} {
		NewWithT(t).Expect(planOf(t, keys)).Error().To(MatchError(And(HavePrefix("scenario s: "), ContainSubstring(want))))
	}
}
