package run_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/timeline"
)

func (f *fixture) deleteNamespace(name string) {
	f.t.Helper()
	f.Expect(f.cluster.Client.Typed.CoreV1().Namespaces().Delete(f.ctx, name, metav1.DeleteOptions{})).To(Succeed())
}

func TestCloseRemovesAllThatTheRunMade(t *testing.T) {
	const heldWidget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: held, finalizers: [example.com/operator]}}"
	given(t, "steps: [{install: {values: {web: {twinIn: other}, extra: ["+clusterRole+", "+crd+", "+heldWidget+"]}}}]", func(f *fixture) {
		f.steps()
		f.Expect(f.cluster.Names("", "Namespace")).To(HaveLen(4))
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		f.Expect(f.run.AwaitGone(f.ctx)).To(Succeed())
		f.Expect(f.engine.Calls()).To(HaveExactElements("install app", "close app"))
		f.Expect(f.cluster.Names("", "Namespace")).To(ConsistOf("default", "kube-system"))
		f.Expect(f.cluster.Names("", "ClusterRole")).To(BeEmpty())
		f.Expect(f.cluster.Names("", "CustomResourceDefinition")).To(BeEmpty())
	})
}

func TestCloseLeavesWhatWasThereBefore(t *testing.T) {
	given(t, "namespace: default, steps: [{apply: {manifests: ["+clusterRole+"]}}, "+installSettings+"]", func(f *fixture) {
		f.cluster.Put("", clusterRole)
		f.cluster.Put("default", letGo)
		f.Expect(f.steps()[1].Present).To(And(ContainElement(timeline.Ref("ConfigMap/settings")), Not(ContainElement(timeline.Ref("ConfigMap/go")))))
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		f.Expect(f.cluster.Names("default", "ConfigMap")).To(ConsistOf("go", "kube-root-ca.crt"))
		f.Expect(f.cluster.Names("default", "Pod")).To(BeEmpty())
		f.Expect(f.cluster.Names("", "ClusterRole")).To(ConsistOf("reader"))
	})
}

func TestANamespaceThatSomeoneElseHasJustMadeIsNotDeleted(t *testing.T) {
	given(t, "namespace: fixed, "+install, func(f *fixture) {
		f.run.Note = func(run.Inventory) error {
			f.cluster.Put("", "{apiVersion: v1, kind: Namespace, metadata: {name: fixed}}")
			return nil
		}
		f.Expect(f.failure()).To(MatchError(ContainSubstring("already exists")))
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		f.Expect(f.cluster.Names("", "Namespace")).To(ContainElement("fixed"))
	})
}

func TestACloseThatFailsInPartDoesTheRestAndCanBeRepeated(t *testing.T) {
	given(t, installRole, func(f *fixture) {
		f.steps()
		f.engine.CloseError = context.DeadlineExceeded
		f.refuse("delete", "clusterroles", errFault)
		f.Expect(f.run.Close(f.ctx)).To(And(MatchError(context.DeadlineExceeded), MatchError(ContainSubstring(errFault.Error()))))
		f.Expect(f.cluster.Names("", "Namespace")).NotTo(ContainElement(f.run.Namespace))

		f.engine.CloseError = nil
		f.cluster.Refuse(nil)
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		f.Expect(f.cluster.Names("", "ClusterRole")).To(BeEmpty())
	})
}

func TestOnlyANamespaceThatNothingCouldHoldGoesUnattended(t *testing.T) {
	const roleBinding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: rights}}"
	const widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: one}}"
	for scenario, unattended := range map[string]bool{
		install: true, installing(settings): true,
		installing(held): false, installing(binding): false, installing(roleBinding): false, installing(crd + ", " + widget): false,
		"namespace: fixed, " + install: false,
	} {
		given(t, scenario, func(f *fixture) {
			f.steps()
			f.Expect(f.run.GoesUnattended()).To(Equal(unattended), scenario)
			f.run.Cluster.Existing = true
			f.Expect(f.run.GoesUnattended()).To(BeFalse(), "on the user's cluster, any controller may add a finalizer")
		})
	}
}

func TestANamespaceThatDoesNotGoIsNamed(t *testing.T) {
	given(t, install, func(f *fixture) {
		f.steps()
		f.cluster.Put("", "{apiVersion: v1, kind: Namespace, metadata: {name: "+f.run.Namespace+", finalizers: [example.com/keep]}}")
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		ctx, cancel := context.WithTimeout(f.ctx, time.Minute)
		defer cancel()
		f.Expect(f.run.AwaitGone(ctx)).To(MatchError(ContainSubstring(f.run.Namespace)))
	})
}

func TestFinalizersAreTakenOffOnlyInOurOwnCluster(t *testing.T) {
	for _, scenario := range []string{installing("{apiVersion: v1, kind: ConfigMap, metadata: {name: held}}"), installing(held)} {
		for existing, outcome := range map[bool]OmegaMatcher{false: Succeed(), true: MatchError(ContainSubstring("example.com/keep"))} {
			given(t, scenario, func(f *fixture) {
				f.run.Cluster.Existing = existing
				f.steps()
				f.cluster.Put(f.run.Namespace, held) // as a pod might, if the chart has not
				f.Expect(f.run.Close(f.ctx)).To(Succeed())
				ctx, cancel := context.WithTimeout(f.ctx, time.Minute)
				defer cancel()
				f.Expect(f.run.AwaitGone(ctx)).To(outcome)
				f.Expect(f.cluster.Get(f.run.Namespace, "ConfigMap/held") != nil).To(Equal(existing))
			})
		}
	}
}

func TestNothingThatAppearedInTheUsersClusterIsTakenForTheRunsOwn(t *testing.T) {
	given(t, "steps: [{install: {values: {extra: ["+binding+"]}}}]", func(f *fixture) {
		var told string
		f.run.Cluster.Existing, f.run.Warn = true, func(text string) { told += text }
		f.steps()
		f.cluster.Put("", clusterRole)
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		f.Expect(told).To(HaveSuffix("/reader"))
		f.Expect(f.cluster.Names("", "ClusterRole")).To(ConsistOf("reader"))
		f.Expect(f.cluster.Names("", "ClusterRoleBinding")).To(BeEmpty())
	})
}
