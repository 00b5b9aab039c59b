package run_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/runner/run"
)

const finalizedRole = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader, finalizers: [example.com/cleanup]}}"

func finalizedSettings(finalizers string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, finalizers: [" + finalizers + "]}}"
}

func installing(objects string) string {
	return "steps: [{install: {values: {extra: [" + objects + "]}}}]"
}

func (f *fixture) withinAMinute(work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(f.ctx, time.Minute)
	defer cancel()
	return work(ctx)
}

func TestTheNotedInventoryIsEnoughToTakeOffAChartsFinalizers(t *testing.T) {
	given(t, installing(finalizedSettings("example.com/cleanup")+", "+finalizedRole), func(f *fixture) {
		var noted run.Inventory
		f.run.Note = func(inventory run.Inventory) error {
			noted = inventory
			return nil
		}
		f.steps()
		f.Expect(f.withinAMinute(func(ctx context.Context) error { return noted.Clear(ctx, f.cluster.Client) })).To(Succeed())
		f.Expect(f.cluster.Names("", "Namespace")).NotTo(ContainElement(f.run.Namespace))
		f.Expect(f.cluster.Names("", "ClusterRole")).To(BeEmpty())
	})
}

func TestAFinalizerThatAPodAddedIsTakenOffWhenItHoldsTheNamespace(t *testing.T) {
	given(t, installing(settings), func(f *fixture) {
		f.steps()
		f.cluster.Put(f.run.Namespace, finalizedSettings("example.com/cleanup"))
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		f.Expect(f.withinAMinute(f.run.AwaitGone)).To(Succeed())
	})
}

func TestABuiltInFinalizerStays(t *testing.T) {
	given(t, installing(finalizedSettings("example.com/cleanup, kubernetes.io/pvc-protection")), func(f *fixture) {
		f.steps()
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		f.Expect(f.field("ConfigMap/settings", "metadata", "finalizers")).To(ConsistOf("kubernetes.io/pvc-protection"))
	})
}

func TestFinalizersStayOnTheUsersCluster(t *testing.T) {
	const finalizedWidget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: one, finalizers: [example.com/cleanup]}}"
	given(t, installing(finalizedSettings("example.com/cleanup")+", "+finalizedRole+", "+crd+", "+finalizedWidget), func(f *fixture) {
		f.run.Cluster.Existing = true
		f.steps()
		f.Expect(f.withinAMinute(f.run.Close)).To(MatchError(ContainSubstring("deleting clusterroles reader: it is held by the finalizer example.com/cleanup")))
		f.Expect(f.withinAMinute(f.run.AwaitGone)).To(MatchError(ContainSubstring("example.com/cleanup")))
		f.Expect(f.field("ConfigMap/settings", "metadata", "finalizers")).To(ConsistOf("example.com/cleanup"))
		f.Expect(f.cluster.Get(f.run.Namespace, "Widget/one")).To(BeNil(), "it goes with the run's own CRD")
		f.Expect(f.cluster.Names("", "ClusterRole")).To(ConsistOf("reader"))
	})
}
