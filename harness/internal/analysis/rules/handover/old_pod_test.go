package handover_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

func TestAStatefulSetIsStuckOnlyOnAPodOlderThanItsTemplate(t *testing.T) {
	const store, image = "StatefulSet/store", "spec.template.spec.containers[store].image"
	step := func() *analysistest.Builder {
		return analysistest.Step(t, result.Rollback, `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: store}}`).Deployed()
	}
	findings := func(b *analysistest.Builder, workload state.Workload) []result.Finding {
		b.With(store, func(o *state.Object) { o.Workload = &workload })
		b.With("Pod/store-1", func(o *state.Object) { o.Pod.Namespace = "prod" })
		return b.Claims(result.Stuck, "timed out").Findings("statefulset-stuck-on-old-pod")
	}
	rolledBack := func() *analysistest.Builder { return step().UnreadyPod(store).Changed(store, image) }
	g := NewWithT(t)
	g.Expect(findings(rolledBack(), state.Workload{Desired: 2, Outdated: 1})).
		To(ConsistOf(And(HaveField("Blocks", true), HaveField("Fix", ContainSubstring("kubectl delete pod store-1 -n prod")))))
	g.Expect(findings(step().Changed(store, image).UnreadyPod(store), state.Workload{Desired: 2, Outdated: 1})).To(BeEmpty(), "the new pod is the bad one")
	g.Expect(findings(rolledBack(), state.Workload{Desired: 2, Outdated: 1, OnDelete: true})).To(BeEmpty())
	g.Expect(findings(rolledBack(), state.Workload{Desired: 4, Outdated: 3, Withheld: 2})).To(BeEmpty(), "it is below the partition")
}
