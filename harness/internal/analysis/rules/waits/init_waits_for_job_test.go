package waits_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAJobIsFoundInTheScriptOrInTheAPIServersAnswer(t *testing.T) {
	for spec, log := range map[string]string{
		"": `Error from server (NotFound): jobs.batch "seeds" not found`,
		script("kubectl wait --for=condition=complete --timeout=5m job/seeds"):             "",
		script("until kubectl -n run get job seeds -o name 2>/dev/null; do sleep 1; done"): "waiting",
		"initContainers: [{name: wait, args: [job-wr, seeds]}]":                            "",
	} {
		c := install(t, spec, job, binding).initSays(log)
		NewWithT(t).Expect(c.causes()).To(only("init-waits-for-job", "Job/seeds, which does not exist", "a few letters off"), spec)
	}
	for _, text := range []string{"kubectl wait -n other job/seeds", "kubectl wait job -l app=seeds", "kubectl wait job/seed", "echo kubectl wait job/seeds"} {
		NewWithT(t).Expect(install(t, script(text), job, binding).initSays("").causes()).To(only("init-blocked"), text)
	}
}

func TestAJobThatWillNeverCompleteIsNamed(t *testing.T) {
	g := NewWithT(t)
	failed := install(t, "", job).initSays("waiting for Job seed")
	failed.Ended("Job/seed", timeline.Failed)
	g.Expect(failed.causes()).To(ConsistOf(finding("job-failed"), finding("init-waits-for-job", "because Job/seed")))

	unrelated := install(t, "", job).initSays("waiting for seedlings")
	unrelated.Ended("Job/seed", timeline.Failed)
	g.Expect(unrelated.causes()).To(ConsistOf(finding("job-failed"), finding("init-blocked")))

	const notFound = `jobs.batch "seed" not found`
	deleted := install(t, "", job).initSays(notFound)
	deleted.Ended("Job/seed", timeline.Completed).Deleted("Job/seed")
	g.Expect(deleted.causes()).To(only("init-waits-for-job", "has been deleted"))

	const hook = `{apiVersion: batch/v1, kind: Job, metadata: {name: seed, annotations: {helm.sh/hook: post-install}}}`
	g.Expect(install(t, "", hook).initSays(notFound).causes()).To(only("init-waits-for-job", "a post-install hook"))
}

func TestAJobDoesNotWaitForItself(t *testing.T) {
	b := analysistest.Step(t, result.Install, job).Deployed().UnreadyPod("Job/seed", state.Container{Name: "wait", Init: true, Running: true}).
		Logged("Pod/seed-1", "wait", "preparing seed").Ended("Job/seed", timeline.Failed).Claims(result.Failed, "")
	NewWithT(t).Expect(b.Findings("init-waits-for-job", "init-blocked")).To(ConsistOf(HaveField("ID", "init-blocked")))
}
