package run_test

import (
	"context"
	"os"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	timeout = 40 * time.Second

	// These are values of testdata/app.
	neverReady     = "web: {annotations: {kubetest/ready-after: ConfigMap/go}}"
	lacksSecret    = "web: {secret: absent}"
	hookNeedsLater = "password: hunter2-hunter2, hook: {at: pre-install, secret: db}"
	clusterRole    = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}"
	settings       = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}"
	held           = "{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/keep]}}"
	// letGo makes the pods of neverReady ready.
	letGo = "{apiVersion: v1, kind: ConfigMap, metadata: {name: go}}"
	crd   = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
		spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1}]}}`
	widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: one}, spec: {size: 1}}"
)

// fixture is one run of testdata/app, on a fake cluster and a fake engine. Time is fake too.
type fixture struct {
	*WithT
	t       *testing.T
	cluster *kubetest.Cluster
	engine  *enginetest.Engine
	run     *run.Run
	// ctx is the run's, and interrupt ends it.
	ctx       context.Context
	interrupt context.CancelCauseFunc
}

// given makes a run of a scenario, which is written as the rest of a YAML flow mapping.
func given(t *testing.T, scenario string, test func(*fixture)) {
	t.Helper()
	text := "{apiVersion: seatrial/v1, name: demo, chart: app, timeout: " + timeout.String() + ", " + scenario + "}"
	parsed, err := scenariofile.Parse("demo.yaml", []byte(text), os.DirFS("../testdata"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	planned, err := script.New(script.Files{Scenario: parsed[0]})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{WithT: NewWithT(t), t: t, cluster: kubetest.New(t)}
		f.ctx, f.interrupt = context.WithCancelCause(t.Context())
		f.engine = &enginetest.Engine{Cluster: f.cluster.Info(), Scripts: map[result.Action]enginetest.Script{}}
		f.run = &run.Run{
			Cluster: f.engine.Cluster, Script: planned, Engine: f.engine, Helm: f.engine, EngineID: engine.ID{Family: engine.Helm4},
			Records: true, Tell: func(string) {}, Note: func(run.Inventory) error { return nil },
		}
		test(f)
	})
}

// try makes the run, and gives its steps and its error.
func (f *fixture) try() ([]result.Step, error) {
	f.Expect(f.run.Prerender(f.ctx)).To(Succeed())
	err := f.run.SkipReason()
	if err == nil {
		err = f.run.Execute(f.ctx)
	}
	return f.run.Conclude(err), err
}

// steps makes a run that must have no error.
func (f *fixture) steps() []result.Step {
	f.t.Helper()
	steps, err := f.try()
	f.Expect(err).NotTo(HaveOccurred())
	return steps
}

// failure makes a run that must have an error.
func (f *fixture) failure() error {
	f.t.Helper()
	_, err := f.try()
	f.Expect(err).To(HaveOccurred())
	return err
}

// after calls do once the time has passed, while the run is at rest. Fake time alone orders nothing for the race detector.
func (f *fixture) after(delay time.Duration, do func()) {
	time.AfterFunc(delay, func() {
		synctest.Wait()
		do()
	})
}

// putAfter writes an object in the run's namespace, once the time has passed.
func (f *fixture) putAfter(delay time.Duration, object string) {
	f.after(delay, func() { f.cluster.Put(f.run.Namespace, object) })
}

// field reads a field of a live object in the run's namespace.
func (f *fixture) field(ref string, path ...string) any {
	f.t.Helper()
	object := f.cluster.Get(f.run.Namespace, ref)
	f.Expect(object).NotTo(BeNil(), "there is no %s", ref)
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	return value
}

// refuse has the API server answer a verb on a resource with an error.
func (f *fixture) refuse(verb, resource string, err error) {
	f.cluster.Refuse(func(request kubetest.Request) error {
		if request.Verb == verb && request.Resource == resource {
			return err
		}
		return nil
	})
}

func end(claim result.Claim, reality result.Reality) types.GomegaMatcher {
	return And(HaveField("Status", result.Judged), HaveField("Claim", claim), HaveField("Reality", reality))
}

func goWell() types.GomegaMatcher {
	return And(end(result.Succeeded, result.Healthy), HaveField("Findings", Not(ContainElement(HaveField("Severity", result.Error)))))
}

func beStuckBy(ground result.StuckBy) types.GomegaMatcher {
	return And(end(result.Stuck, result.Unhealthy), HaveField("StuckBy", ground))
}

func haveStatus(status result.Status) types.GomegaMatcher { return HaveField("Status", status) }

func find(id string) types.GomegaMatcher {
	return HaveField("Findings", ContainElement(HaveField("ID", id)))
}

func take(duration time.Duration) types.GomegaMatcher {
	return HaveField("Seconds", BeNumerically("~", duration.Seconds(), 1))
}
