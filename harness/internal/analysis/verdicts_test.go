package analysis_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}}`
	plainJob   = `{apiVersion: batch/v1, kind: Job, metadata: {name: fill}}`
)

func TestAnUpgradeIsHealthyOnlyOnceItsRolloutHasEnded(t *testing.T) {
	for name, test := range map[string]struct {
		workload state.Workload
		want     result.Reality
	}{
		"old pods serve, and the new never come": {state.Workload{Desired: 1, Ready: 1, Outdated: 1}, result.Unhealthy},
		"the rollout has ended":                  {state.Workload{Desired: 1, Ready: 1}, result.Healthy},
		"the strategy is OnDelete":               {state.Workload{Desired: 1, Ready: 1, Outdated: 1, OnDelete: true}, result.Healthy},
		"a partition keeps them":                 {state.Workload{Desired: 3, Ready: 3, Outdated: 2, Withheld: 2}, result.Healthy},
		"it has zero replicas":                   {state.Workload{}, result.Healthy},
	} {
		b := analysistest.Step(t, result.Upgrade, deployment).Previously(deployment).
			With("Deployment/app", func(o *state.Object) { o.Workload = &test.workload }).Claims(result.Succeeded, "")
		NewWithT(t).Expect(analysis.Reality(facts.Of(b.Evidence))).To(Equal(test.want), name)
		NewWithT(t).Expect(len(b.Findings("false-success")) == 1).To(Equal(test.want == result.Unhealthy), name)
	}
}

func TestACrashCountsOnlyOnceTheWatchHasBegun(t *testing.T) {
	for watchedFrom, want := range map[float64]result.Reality{0: result.Healthy, 1: result.Unhealthy, 100: result.Healthy} {
		b := analysistest.Step(t, result.Install, deployment).Deployed().UnreadyPod("Deployment/app", state.Container{Name: "app", Running: true}).
			With("Deployment/app", func(o *state.Object) { o.Workload.Ready = 1 }).
			Event(timeline.Event{Object: "Pod/app-1", Container: "app", Verb: timeline.Restarted}).Claims(result.Succeeded, "")
		b.WatchedFrom = watchedFrom
		NewWithT(t).Expect(analysis.Reality(facts.Of(b.Evidence))).To(Equal(want), "from %v", watchedFrom)
	}
}

func TestASuspendedJobIsSoundAndAnEngineThatWaitsIsToldWhy(t *testing.T) {
	g := NewWithT(t)
	step := func(rendered string, suspended bool, claim result.Claim) *analysistest.Builder {
		return analysistest.Step(t, result.Install, rendered).Created("Job/fill").With("Job/fill", func(o *state.Object) { o.Job.Suspended = suspended }).Claims(claim, "")
	}
	g.Expect(step(plainJob, true, result.Succeeded).Findings()).To(BeEmpty())
	g.Expect(step(plainJob, true, result.Stuck).Findings()).To(ConsistOf(finding("waits-for-suspended", result.Warning), finding("false-failure", result.Warning)))
	g.Expect(step(plainJob, false, result.Stuck).Findings()).To(ConsistOf(finding("unexplained", result.Error)))
	hook := `{apiVersion: batch/v1, kind: Job, metadata: {name: fill, annotations: {helm.sh/hook: pre-install}}}`
	g.Expect(step(hook, true, result.Stuck).Findings()).To(ConsistOf(finding("waits-for-suspended", result.Error)))
}

func TestAJobOutlastsTheTimeOutOnlyIfItsLogShowsNoTrouble(t *testing.T) {
	for log, id := range map[string]string{"copied batch 3 of 90": "job-outlasts-timeout", "waiting for the queue": "unexplained", "error: no table": "unexplained"} {
		b := analysistest.Step(t, result.Install, plainJob).Deployed().Claims(result.Stuck, "context deadline exceeded")
		b.StuckBy, b.Events = result.Timeout, append(b.Events, timeline.Event{Object: "Pod/fill-1", Owner: "Job/fill", Verb: timeline.Logged, Message: log})
		NewWithT(t).Expect(b.Findings()).To(ConsistOf(finding(id, result.Error)), log)
	}
}

func TestAClaimThatOnlyZeroReplicasUseIsExplained(t *testing.T) {
	const chart = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {template: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}`
	for replicas, findings := range map[int32]int{0: 1, 1: 0} {
		b := analysistest.Step(t, result.Install, chart).Deployed().
			With("Deployment/app", func(o *state.Object) { o.Workload = &state.Workload{Desired: replicas, Ready: replicas} }).
			With("PersistentVolumeClaim/data", func(o *state.Object) { o.Awaits = state.Volume }).Claims(result.Stuck, "")
		NewWithT(t).Expect(b.Findings("waits-for-suspended")).To(HaveLen(findings))
	}
}

func TestUnexplainedQuotesWhatTheClusterStates(t *testing.T) {
	g := NewWithT(t)
	b := analysistest.Step(t, result.Install, deployment).Deployed().UnreadyPod("Deployment/app", state.Container{Name: "app", Blocked: "Novel", Message: "no rule has seen this"})
	for i := range 9 {
		b.Warned("Pod/app-1", "", "Noise", fmt.Sprint(i))
	}
	g.Expect(b.Claims(result.Stuck, "context deadline exceeded").Findings()).To(ConsistOf(
		HaveField("Evidence", ContainElement(ContainSubstring("Novel: no rule has seen this"))),
	))
	silent := analysistest.Step(t, result.Install, plainJob).Deployed().Claims(result.Stuck, "context deadline exceeded")
	g.Expect(silent.Findings()).To(ConsistOf(HaveField("Evidence", ContainElement("Job/fill has not ended"))))
}
