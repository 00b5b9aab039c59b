package pods_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	forbidden    = `Error creating: pods "app-x" is forbidden: `
	noPodsLeft   = forbidden + "exceeded quota: team, requested: pods=1, used: pods=1, limited: pods=1"
	noMemoryLeft = forbidden + "exceeded quota: team, requested: limits.memory=2Gi, used: limits.memory=0, limited: limits.memory=1Gi"
	aboveMaximum = forbidden + "[maximum memory usage per Container is 128Mi, but limit is 256Mi, minimum cpu usage per Pod is 10m.  No request is specified]"
)

func withoutPods(t *testing.T, container, message string) *analysistest.Builder {
	return installed(t, deployment("", "", container)).With(app, func(o *state.Object) { o.Workload.Ready = 0 }).Warned(app, "", "FailedCreate", message)
}

func TestRefusedByQuota(t *testing.T) {
	g := NewWithT(t)
	g.Expect(stuck(withoutPods(t, "", noMemoryLeft))).
		To(only("refused-by-quota", "Deployment/app", "ResourceQuota/team", "asks for limits.memory=2Gi", "allows limits.memory=1Gi"))
	g.Expect(stuck(withoutPods(t, "", forbidden+"status unknown for quota: team"))).To(only("refused-by-cluster", "status unknown"))
	g.Expect(stuck(withoutPods(t, "", noPodsLeft).UnreadyPod(app, running()))).To(only("unexplained"), "a pod was admitted since")

	job := installed(t, hookJob("pre-install", "")).Created(hook).
		Warned(hook, "", "FailedCreate", forbidden+"failed quota: team: must specify limits.cpu for: a,b; limits.memory for: a")
	g.Expect(job.Findings()).To(only("refused-by-quota", "Job/migrate", "limits.cpu for: a,b; limits.memory for: a."))
	g.Expect(job.Ended(hook, timeline.Failed).Claims(result.Failed, "DeadlineExceeded").Findings()).To(only("refused-by-quota"))
}

func TestAQuotaWithNoRoomForARollout(t *testing.T) {
	rollout := func(spec string, outdated int32) []result.Finding {
		b := installed(t, deployment(spec, "", "")).With(app, func(o *state.Object) { o.Workload.Outdated = outdated })
		return b.Warned(app, "", "FailedCreate", noPodsLeft).Findings("refused-by-quota")
	}
	g := NewWithT(t)
	g.Expect(rollout("", 1)).To(fix("maxSurge: 0"))
	g.Expect(rollout("strategy: {rollingUpdate: {maxUnavailable: 1}},", 1)).To(fix("raise the quota"))
	g.Expect(rollout("", 0)).To(BeEmpty())
}

func TestRefusedByLimitRange(t *testing.T) {
	g := NewWithT(t)
	g.Expect(stuck(withoutPods(t, "", aboveMaximum))).
		To(only("refused-by-limit-range", "Container is 128Mi, but limit is 256Mi.\n", "Pod is 10m. No request is specified."))

	const aboveLimit = `Error creating: Pod "app-x" is invalid: spec.containers[0].resources.requests: Invalid value: "1Gi": must be less than or equal to memory limit of 128Mi`
	g.Expect(stuck(withoutPods(t, "", aboveLimit))).To(And(only("refused-by-limit-range", "requests 1Gi of memory"), fix("at least 1Gi")))
	g.Expect(stuck(withoutPods(t, "resources: {limits: {memory: 128Mi}},", aboveLimit))).
		To(only("invalid-manifest", "containers[app].resources.requests", "memory limit of 128Mi"), "the limit is the chart's own")
}

func TestTheResourcesOfAStandInAreNotTheChartsFault(t *testing.T) {
	for message, want := range map[string]result.Severity{aboveMaximum: result.Inconclusive, noMemoryLeft: result.Inconclusive, noPodsLeft: result.Error} {
		b := withoutPods(t, "", message)
		b.StandIn = true
		NewWithT(t).Expect(stuck(b)).To(severity(want), message)
	}
}

func TestRefusedByPodSecurity(t *testing.T) {
	g := NewWithT(t)
	const violation = `violates PodSecurity "baseline:latest": host namespaces (hostPID=true), privileged (container "app" must not set securityContext.privileged=true)`
	g.Expect(stuck(withoutPods(t, "", forbidden+violation))).
		To(only("refused-by-pod-security", "baseline level", "\nhost namespaces: hostPID=true.", "\nprivileged: container"))

	bare := func(message string) []result.Finding {
		return analysistest.Step(t, result.Install, "{apiVersion: v1, kind: Pod, metadata: {name: app}}").Claims(result.Failed, message).Findings("refused-by-pod-security")
	}
	g.Expect(bare(`failed to create resource: pods "app" is forbidden: ` + violation)).To(only("refused-by-pod-security", "Pod/app (templates/all.yaml) is refused"))
	g.Expect(bare(`pods "other" is forbidden: ` + violation)).To(BeEmpty())
	g.Expect(bare(`pods "app" is forbidden: no PriorityClass with name urgent was found`)).To(BeEmpty())
}

func TestARefusedClaimIsTheChartsFaultEvenUnderAStandIn(t *testing.T) {
	b := analysistest.Step(t, result.Install, "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}").
		Claims(result.Failed, `persistentvolumeclaims "data" is forbidden: maximum storage usage per PersistentVolumeClaim is 1Gi, but request is 8Gi`)
	b.StandIn = true
	NewWithT(t).Expect(b.Findings("refused-by-limit-range")).To(ConsistOf(HaveField("Severity", result.Error)))
}

func TestMissingClass(t *testing.T) {
	g := NewWithT(t)
	g.Expect(stuck(withoutPods(t, "", forbidden+"no PriorityClass with name urgent was found"))).To(only("missing-class", "PriorityClass/urgent"))
	g.Expect(stuck(withoutPods(t, "", forbidden+`pod rejected: RuntimeClass "gvisor" not found`))).To(only("missing-class", "RuntimeClass/gvisor"))
	g.Expect(stuck(withoutPods(t, "", forbidden+"the integer value of priority (7) must not be provided"))).To(only("refused-by-cluster"))
}
