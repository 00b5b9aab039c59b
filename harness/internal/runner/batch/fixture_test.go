package batch

import (
	"context"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// These are parts of scenarios of testdata/app.
const (
	passes   = "steps: [{install: {}}]"
	misses   = "steps: [{install: {}, expect: {claim: failed}}]"
	role     = "values: {extra: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}]}, "
	hangs    = "steps: [{install: {values: {web: {annotations: {kubetest/ready-after: ConfigMap/never}}}}}]"
	onHelm4  = "engines: [helm4], "
	onHelms  = "engines: [helm3, helm4], "
	webImage = "example.invalid/web:1"
)

// fixture is a batch on a fake environment, in fake time.
type fixture struct {
	*WithT
	t       *testing.T
	cluster *kubetest.Cluster
	engine  *enginetest.Engine
	env     *fakeEnvironment
	told    *sink
	batch   *Batch
	entries []Entry
	// ctx is the batch's, and interrupt ends it.
	ctx       context.Context
	interrupt context.CancelFunc
}

// given makes a batch of scenarios named a, b and so on. Each is written as the rest of a YAML flow mapping.
func given(t *testing.T, test func(*fixture), scenarios ...string) {
	t.Helper()
	var all []*scenario.Scenario
	for i, rest := range scenarios {
		text := "{apiVersion: seatrial/v1, name: " + string(rune('a'+i)) + ", chart: app, timeout: 40s, " + rest + "}"
		parsed, err := scenariofile.Parse("demo.yaml", []byte(text), os.DirFS("../testdata"))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		all = append(all, parsed...)
	}
	entries, err := Entries(all, nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{WithT: NewWithT(t), t: t, cluster: kubetest.New(t), told: new(sink), entries: entries}
		f.ctx, f.interrupt = context.WithCancel(t.Context())
		f.engine = &enginetest.Engine{Cluster: f.cluster.Info(), Scripts: map[result.Action]enginetest.Script{}}
		f.env = &fakeEnvironment{fake: f.cluster, cluster: env.Cluster{ClusterInfo: f.engine.Cluster}, engine: f.engine, errs: map[string]error{}}
		f.batch = &Batch{Env: f.env, Progress: f.told}
		test(f)
		f.Expect(f.told.open).To(BeEmpty(), "the progress still shows these as under way")
	})
}

// runs makes a batch that must have no error of its own.
func (f *fixture) runs() []result.Run {
	f.t.Helper()
	report, err := f.batch.Run(f.ctx, f.entries)
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(f.batch.AwaitGone(f.ctx)).To(Succeed())
	return report.Runs
}

// refusal makes a batch that must not start.
func (f *fixture) refusal() error {
	f.t.Helper()
	report, err := f.batch.Run(f.ctx, f.entries)
	f.Expect(report).To(BeNil())
	f.Expect(f.engine.Calls()).To(BeEmpty())
	return err
}

// leftBehind lists the namespaces that the cluster did not start with.
func (f *fixture) leftBehind() (names []string) {
	for _, name := range f.cluster.Names("", "Namespace") {
		if name != "default" && name != "kube-system" && name != home {
			names = append(names, name)
		}
	}
	return names
}

// unexpected turns the entries into those of seatrial check, which have no expectations.
func (f *fixture) unexpected() {
	f.batch.PrePull = true
	for i := range f.entries {
		f.entries[i].Expect, f.entries[i].Review = nil, func(*result.Run) {}
	}
}

func pass() types.GomegaMatcher { return HaveField("Passed()", true) }

func miss(key string) types.GomegaMatcher {
	return HaveField("Steps", ContainElement(HaveField("Misses", ContainElement(HaveField("Key", key)))))
}

const home = "seatrial"

// fakeEnvironment is an Environment whose one engine serves under every name.
type fakeEnvironment struct {
	fake      *kubetest.Cluster
	cluster   env.Cluster
	engine    *enginetest.Engine
	temporary bool
	// room is how many clusters fit, and boot how long this one takes to start.
	room int
	boot time.Duration
	// errs holds what a call fails with, by its name in calls.
	errs map[string]error
	// missing holds the images that cannot be pulled. The nodes hold all others.
	missing map[string]error

	mu    sync.Mutex
	calls []string
}

func (e *fakeEnvironment) call(name string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.calls = append(e.calls, name)
	return e.errs[name]
}

func (e *fakeEnvironment) Cluster(ctx context.Context, keep bool) (*env.Cluster, error) {
	if e.boot > 0 {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(e.boot):
		}
	}
	if keep {
		return &e.cluster, e.call("cluster to keep")
	}
	return &e.cluster, e.call("cluster")
}

func (e *fakeEnvironment) IsExisting() bool  { return e.cluster.Existing }
func (e *fakeEnvironment) IsTemporary() bool { return e.temporary }
func (e *fakeEnvironment) Keep()             { _ = e.call("keep") }

func (e *fakeEnvironment) RoomForClusters(context.Context, *env.Cluster) int { return e.room }
func (e *fakeEnvironment) Close(context.Context) error                       { return e.call("close") }

func (*fakeEnvironment) Serving(_ context.Context, id engine.ID) (engine.ID, string) { return id, "" }

func (e *fakeEnvironment) Build(_ context.Context, id engine.ID) (engine.Constructor, error) {
	return func(engine.ClusterInfo) engine.Engine { return e.engine }, e.call("build " + id.String())
}

func (e *fakeEnvironment) Engine(_ context.Context, _ *env.Cluster, id engine.ID) (engine.Engine, error) {
	if err := e.call("engine " + id.String()); err != nil {
		return nil, err
	}
	return e.engine, nil
}

func (e *fakeEnvironment) Admission(ctx context.Context, c *env.Cluster) (*admission.Webhook, error) {
	if err := e.call("admission"); err != nil {
		return nil, err
	}
	// Cover takes the webhook to be in force once a pod comes back with another pull policy.
	e.fake.Mutate(func(object *unstructured.Unstructured) {
		if object.GetKind() == "Pod" {
			object.Object["spec"].(map[string]any)["containers"].([]any)[0].(map[string]any)["imagePullPolicy"] = string(corev1.PullIfNotPresent)
		}
	})
	return admission.Start(ctx, engine.ClusterInfo{Client: c.Client, Home: home, Actor: engine.Image{Ref: "example.invalid/actor:1"}})
}

func (e *fakeEnvironment) Provide(context.Context, *env.Cluster, []string) error {
	return e.call("provide")
}

func (e *fakeEnvironment) Pull(_ context.Context, _ *env.Cluster, named []string, _ bool) (map[string]error, error) {
	missing := map[string]error{}
	for _, ref := range named {
		if err := e.missing[ref]; err != nil {
			missing[ref] = err
		}
	}
	return missing, e.call("pull")
}

func (e *fakeEnvironment) RequireOwn(_ context.Context, _ *env.Cluster, ref string) error {
	return e.call("require " + ref)
}

func (e *fakeEnvironment) Held(context.Context, *env.Cluster) (func(string) bool, error) {
	return func(ref string) bool { return e.missing[ref] == nil }, e.call("held")
}

// sink keeps what a progress.Sink is told. Read it once the work has ended.
type sink struct {
	mu    sync.Mutex
	doing map[string][]string
	// open holds the names that Done has not been called with.
	open map[string]bool
	done []string
	// counts holds done and total, for each run that ended.
	counts [][2]int
	said   []string
}

func (s *sink) Reporter() progress.Reporter { return nil }

func (s *sink) Doing(name, doing string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.doing == nil {
		s.doing, s.open = map[string][]string{}, map[string]bool{}
	}
	s.doing[name], s.open[name] = append(s.doing[name], doing), true
}

func (s *sink) Done(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, name)
	s.done = append(s.done, name)
}

func (s *sink) RunEnded(_ result.Run, done, total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts = append(s.counts, [2]int{done, total})
}

func (s *sink) Say(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.said = append(s.said, text)
}
