package pods_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const budget timeline.Ref = "PodDisruptionBudget/app"

func disruptionBudget(spec, label string) string {
	return "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: app}, spec: {" + spec + ", selector: {matchLabels: {app: " + label + "}}}}\n"
}

func TestBudgetBlocksDrain(t *testing.T) {
	g := NewWithT(t)
	with := func(rendered string, replicas int32) []result.Finding {
		return installed(t, rendered+deployment("", "", "")).With(app, func(o *state.Object) { o.Workload = &state.Workload{Desired: replicas, Ready: replicas} }).
			Claims(result.Succeeded, "").Findings("budget-blocks-drain")
	}
	g.Expect(with(disruptionBudget("minAvailable: 1", "app"), 1)).To(And(only("budget-blocks-drain", "Deployment/app", "1 of 1"), severity(result.Warning)))
	g.Expect(with(disruptionBudget("minAvailable: 80%", "app"), 3)).To(severity(result.Warning))
	g.Expect(with(disruptionBudget("maxUnavailable: 0", "app"), 3)).To(severity(result.Info))

	g.Expect(with(disruptionBudget("minAvailable: 1", "app"), 2)).To(BeEmpty())
	g.Expect(with(disruptionBudget("minAvailable: 1", "app"), 0)).To(BeEmpty())
	g.Expect(with(disruptionBudget("maxUnavailable: 10%", "app"), 1)).To(BeEmpty())
	g.Expect(with(disruptionBudget("minAvailable: 1", "other"), 1)).To(BeEmpty())
	const autoscaler = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: app}, spec: {minReplicas: 2, scaleTargetRef: {kind: Deployment, name: app}}}\n"
	g.Expect(with(disruptionBudget("minAvailable: 1", "app")+autoscaler, 1)).To(BeEmpty())
}

func TestBudgetNotComputed(t *testing.T) {
	const agent = `---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec: {template: {metadata: {labels: {app: app}}, spec: {containers: [{name: agent}]}}}
`
	warned := func(spec string) *analysistest.Builder {
		return installed(t, disruptionBudget(spec, "app")+agent).UnreadyPod("DaemonSet/agent").
			Warned(budget, "", "CalculateExpectedPodCountFailed", "daemonsets.apps does not implement the scale subresource")
	}
	g, id := NewWithT(t), "budget-not-computed"
	g.Expect(warned("maxUnavailable: 1").UnderArgoCD().Claims(result.Failed, "Degraded").Findings(id)).To(And(only(id, "DaemonSet/agent"), severity(result.Error)))
	g.Expect(warned("minAvailable: 50%").Claims(result.Failed, "").Findings(id)).To(severity(result.Warning))
	g.Expect(warned("minAvailable: 1").Findings(id)).To(BeEmpty())
	g.Expect(warned("maxUnavailable: 1").Deleted("Pod/agent-1").Findings(id)).To(BeEmpty())
}
