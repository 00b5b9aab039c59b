package run_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	install     = "steps: [{install: {}}]"
	installRole = "steps: [{install: {values: {extra: [" + clusterRole + "]}}}]"
	installTwin = "steps: [{install: {values: {web: {twinIn: other}}}}]"
	binding     = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: rights},
		roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: default}]}`
	webhook = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: guard}, webhooks: [{name: guard.example.com}]}"
)

func TestARunThatTheClusterDoesNotAllowIsSkippedAndWritesNothing(t *testing.T) {
	existing := func(f *fixture) { f.run.Cluster.Existing = true }
	confined := func(f *fixture) { f.run.Cluster.Existing, f.run.Cluster.Confined = true, true }
	for name, c := range map[string]struct {
		scenario string
		arrange  func(*fixture)
	}{
		"an engine's namespace":            {installTwin, func(f *fixture) { f.run.Cluster.Reserved = []string{"other"} }},
		"pods that dial dead addresses":    {"sealed: true, " + install, existing},
		"a chart that does not render":     {"steps: [{install: {values: {refuse: never}}}]", existing},
		"a namespace of the user's":        {"namespace: default, " + install, existing},
		"an object of the user's":          {installRole, func(f *fixture) { existing(f); f.cluster.Put("", clusterRole) }},
		"confined, with a ClusterRole":     {installRole, confined},
		"confined, with another namespace": {installTwin, confined},
		"confined, with a stand-in":        {"standIn: true, " + install, confined},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, c.scenario, func(f *fixture) {
				c.arrange(f)
				roles := f.cluster.Names("", "ClusterRole")
				steps, err := f.try()
				f.Expect(err).To(BeAssignableToTypeOf(engine.SkipError("")))
				f.Expect(steps).To(HaveEach(And(haveStatus(result.Skipped), HaveField("Message", err.Error()))))
				f.Expect(f.run.Close(f.ctx)).To(Succeed())
				f.Expect(f.engine.Calls()).To(BeEmpty())
				f.Expect(f.cluster.Names("", "Namespace")).To(ConsistOf("default", "kube-system"))
				f.Expect(f.cluster.Names("", "ClusterRole")).To(Equal(roles))
			})
			given(t, c.scenario, func(f *fixture) {
				f.Expect(f.steps()).To(HaveEach(haveStatus(result.Judged)), "seatrial's own cluster allows it")
			})
		})
	}
	given(t, install, func(f *fixture) {
		confined(f)
		f.Expect(f.steps()).To(HaveEach(goWell()))
	})
}

func TestWhatAKeptRunLeftIsAnErrorAndIsLeftAlone(t *testing.T) {
	for _, c := range []struct{ scenario, left, ref string }{
		{installRole, clusterRole, "ClusterRole/reader"},
		{"namespace: fixed, " + install, "{apiVersion: v1, kind: Namespace, metadata: {name: fixed, labels: {" + run.Label + ": 'true'}}}", "Namespace/fixed"},
	} {
		given(t, c.scenario, func(f *fixture) {
			f.cluster.Put("", c.left)
			steps, _ := f.try()
			f.Expect(steps).To(HaveExactElements(haveStatus(result.Errored)))
			f.Expect(f.run.Close(f.ctx)).To(Succeed())
			f.Expect(f.cluster.Get("", c.ref)).NotTo(BeNil())
		})
	}
}

func TestANamespaceThatIsBeingDeletedIsWaitedOut(t *testing.T) {
	given(t, "namespace: fixed, "+install, func(f *fixture) {
		f.cluster.Put("", "{apiVersion: v1, kind: Namespace, metadata: {name: fixed, finalizers: [example.com/slow]}}")
		f.deleteNamespace("fixed")
		f.putAfter(20*time.Second, "{apiVersion: v1, kind: Namespace, metadata: {name: fixed, finalizers: null}}")
		f.Expect(f.steps()).To(HaveEach(goWell()))
		f.Expect(f.field("Namespace/fixed", "metadata", "labels")).To(HaveKey(run.Label))
	})
}

func TestTheInventoryIsNotedBeforeTheFirstWrite(t *testing.T) {
	given(t, installRole, func(f *fixture) {
		f.run.Note = func(inventory run.Inventory) error {
			f.Expect(inventory).To(And(HaveField("Namespaces", ConsistOf(f.run.Namespace)), HaveField("Objects", ConsistOf(HaveField("Name", "reader")))))
			return errFault
		}
		f.Expect(f.failure()).To(MatchError(errFault))
		f.Expect(f.cluster.Names("", "Namespace")).To(ConsistOf("default", "kube-system"))
	})
}

func TestTheFootprintSaysWhatARunCannotShare(t *testing.T) {
	const nodePort = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}}"
	type traits struct{ alone, overlapsItself, lingers, hasCRDs bool }
	for values, want := range map[string]traits{
		"":                             {},
		"web: {cpu: 100m}":             {},
		"web: {cpu: 200m}":             {lingers: true},
		"refuse: never":                {alone: true},
		"extra: [" + webhook + "]":     {alone: true, overlapsItself: true},
		"extra: [" + clusterRole + "]": {overlapsItself: true},
		"extra: [" + crd + "]":         {overlapsItself: true, hasCRDs: true},
		"extra: [" + nodePort + "]":    {overlapsItself: true, lingers: true},
		"web: {twinIn: other}":         {overlapsItself: true, lingers: true},
	} {
		given(t, "steps: [{install: {values: {"+values+"}}}, {redeploy: {}}]", func(f *fixture) {
			f.run.Cluster.Room = map[corev1.ResourceName]int64{corev1.ResourceCPU: 1000}
			f.Expect(f.run.Prerender(f.ctx)).To(Succeed())
			got := f.run.Footprint
			f.Expect(traits{got.Alone, got.Overlaps(got), got.Lingers(), got.HasCRDs()}).To(Equal(want), values)
		})
	}
}

func TestOnlyPodsThatWillRunNeedTheirImages(t *testing.T) {
	const withTest = "{install: {values: {hook: {at: test}}}}"
	for scenario, want := range map[string][]timeline.Ref{
		"steps: [" + withTest + "]":                {"Deployment/web"},
		"steps: [" + withTest + ", {test: {}}]":    {"Deployment/web", "Job/setup"},
		"standIn: true, steps: [" + withTest + "]": nil,
	} {
		given(t, scenario, func(f *fixture) {
			f.Expect(f.run.Prerender(f.ctx)).To(Succeed())
			f.Expect(f.run.Pods().Refs()).To(ConsistOf(want), scenario)
		})
	}
}

func TestANamespaceThatTheChartRendersIsLeftToItUnlessItIsTheRunsOwn(t *testing.T) {
	for name, byRun := range map[string]bool{"other": false, "fixed": true} {
		given(t, "namespace: fixed, steps: [{install: {values: {web: {twinIn: other}, extra: [{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}]}}}]", func(f *fixture) {
			var existed bool
			f.engine.Scripts[result.Install] = func(ctx context.Context, release *enginetest.Release, request engine.Request) (engine.Outcome, error) {
				existed = f.cluster.Get("", "Namespace/"+name) != nil
				return release.Deploy(ctx, request)
			}
			f.Expect(f.steps()[0]).To(end(result.Succeeded, result.Healthy))
			f.Expect(existed).To(Equal(byRun), name)
		})
	}
}
