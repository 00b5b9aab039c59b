package hooks_test

import (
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
	fill    timeline.Ref = "Job/fill"
	fillPod timeline.Ref = "Pod/fill-1"
)

func limited(pod string) string {
	return object(fill, "", "spec: {activeDeadlineSeconds: 10, template: {spec: {"+pod+"}}}")
}

func exited(b *analysistest.Builder) *analysistest.Builder {
	return b.Event(timeline.Event{Object: fillPod, Container: "main", Verb: timeline.Failed, Reason: "Error, exit status 1"})
}

func failedFor(b *analysistest.Builder, reason string) *analysistest.Builder {
	b.With(fill, func(o *state.Object) { o.Job.Ending = timeline.Failed })
	return b.Event(timeline.Event{Object: fill, Verb: timeline.Failed, Reason: reason})
}

func TestADeadlineIsTracedToItsFieldOrToWhatKeptThePod(t *testing.T) {
	step := func() *analysistest.Builder { return analysistest.Step(t, result.Install, limited(works)).Deployed() }
	saying := func(log string) *analysistest.Builder {
		return step().UnreadyPod(fill, running("main")).Logged(fillPod, "main", log)
	}
	expired := func(b *analysistest.Builder) []result.Finding {
		return failedFor(b, "DeadlineExceeded").Claims(result.Failed, "").Findings("job-failed")
	}
	found := expired(saying("applying migration 3"))
	expect(t, found).To(reports("still running when its activeDeadlineSeconds of 10 s ran out", "raise activeDeadlineSeconds above"))
	expect(t, found[0].Locations).To(ConsistOf(HaveField("Field", "spec.activeDeadlineSeconds")))
	expect(t, expired(saying("waiting for the database"))).To(reports("still waiting", "what it waits for"))
	expect(t, expired(exited(saying("syntax error")))).To(reports("kept failing", "the error in its log"))
	expect(t, expired(step())).To(reports("No container of it was seen to start", "keeps its pod from starting"))

	const account timeline.Ref = "ServiceAccount/filler"
	b := analysistest.Step(t, result.Install, chart(object(account, "", ""), limited("serviceAccountName: filler, "+works))).Deployed().Deleted(account)
	b.Warned(fill, "", "FailedCreate", `error looking up service account run/filler: serviceaccount "filler" not found`)
	expect(t, expired(b)).To(reports("ServiceAccount/filler (templates/all.yaml), which has been deleted", "keep ServiceAccount/filler"))
}

func TestThePodsOwnDeadlineIsNoFailureOfItsProgram(t *testing.T) {
	b := analysistest.Step(t, result.Install, withPods(fill, "", "activeDeadlineSeconds: 5, "+works)).Deployed().UnreadyPod(fill, running("main"))
	exited(b.Warned(fillPod, "", "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"))
	expect(t, failedFor(b, "BackoffLimitExceeded").Findings("job-failed")).To(reports("activeDeadlineSeconds of 5 s", "raise"))
}

func TestOnlyAJobWithALogIsSentToIt(t *testing.T) {
	b := exited(analysistest.Step(t, result.Install, limited(works)).Deployed().UnreadyPod(fill, running("main")))
	failedFor(b, "BackoffLimitExceeded")
	expect(t, b.Findings("job-failed")).To(reports("no log of it was seen", "set -x"))
	expect(t, b.Logged(fillPod, "main", "bad row").Findings("job-failed")).To(reports("BackoffLimitExceeded", "the error in its log"))
}

// outrun has a Job fail with a log, beside a store whose pod is starting.
func outrun(t *testing.T, log string, before func(*analysistest.Builder)) *analysistest.Builder {
	b := analysistest.Step(t, result.Install, chart(
		object("Service/store", "", "spec: {selector: {app: store}, ports: [{port: 8080}]}"),
		withPods("StatefulSet/store", "", "containers: [{name: main, readinessProbe: {tcpSocket: {port: 8080}}}]"),
		withPods(fill, "", "containers: [{name: main, command: [wget, 'http://store:8080']}]"),
	)).Deployed().UnreadyPod("StatefulSet/store", running("main"))
	before(b.Warned("Pod/store-1", "main", "Unhealthy", "Readiness probe failed: connection refused"))
	failedFor(exited(b.UnreadyPod(fill, running("main")).Logged(fillPod, "main", log)), "BackoffLimitExceeded")
	b.With(fillPod, func(o *state.Object) { o.Pod.Ending = timeline.Failed })
	b.Claim, b.Claimed = result.Failed, b.Now
	return b
}

func storeComesUp(b *analysistest.Builder) {
	b.With("Pod/store-1", func(o *state.Object) { o.Pod.Ready = true }).Event(timeline.Event{Object: "Pod/store-1", Verb: timeline.Ready})
	b.With("StatefulSet/store", func(o *state.Object) { o.Workload.Ready = 1 })
}

func TestWhatAFailedJobNeededIsWatchedOn(t *testing.T) {
	const refused = "dial tcp store:8080: connection refused"
	reality := func(b *analysistest.Builder) result.Reality { return analysis.Reality(facts.Of(b.Evidence)) }
	nothing := func(*analysistest.Builder) {}

	b := outrun(t, refused, nothing)
	expect(t, reality(b)).To(BeEmpty())
	storeComesUp(b)
	expect(t, reality(b)).To(Equal(result.Unhealthy))
	expect(t, b.Findings()).To(reports("ran before StatefulSet/store", "an init container that waits"))

	never := outrun(t, refused, nothing)
	never.Now += never.Timeout
	expect(t, reality(never)).To(Equal(result.Unhealthy))
	expect(t, never.Findings("job-too-early", "probe-port-closed")).To(ConsistOf(HaveField("ID", "probe-port-closed")))

	crashing := outrun(t, refused, nothing).With("Pod/store-1", func(o *state.Object) { o.Pod.Containers[0].Restarts = 1 })
	expect(t, reality(crashing)).To(Equal(result.Unhealthy))
	expect(t, outrun(t, refused, storeComesUp).Findings("job-too-early")).To(BeEmpty(), "the store was ready in time")

	ownFault := outrun(t, "syntax error in fill.sql", nothing)
	expect(t, reality(ownFault)).To(Equal(result.Unhealthy))
	expect(t, ownFault.Findings()).To(ConsistOf(HaveField("ID", "job-failed")), "the store has not had its time")
}
