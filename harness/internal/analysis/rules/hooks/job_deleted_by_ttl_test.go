package hooks_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestJobDeletedByTTL(t *testing.T) {
	const id, job = "job-deleted-by-ttl", "Job/migrate"
	step := func(annotations string, ttl int, how timeline.Verb) *analysistest.Builder {
		rendered := chart(object(job, annotations, fmt.Sprintf("spec: {ttlSecondsAfterFinished: %d}", ttl)), withPods("Deployment/app", "", works))
		return analysistest.Step(t, result.Install, rendered).Created(job).Ended(job, how)
	}
	gone := func(annotations string, how timeline.Verb) *analysistest.Builder {
		return step(annotations, 0, how).Deleted(job)
	}

	missed := gone(preInstall, timeline.Failed).Deployed().Claims(result.Succeeded, "")
	expect(t, missed.Findings(id)).To(reports("The engine reported success", "hook-delete-policy"))
	expect(t, missed.Findings("job-failed")).To(HaveLen(1), "its log is still worth reading")
	expect(t, stuck(gone(preInstall, timeline.Completed)).Findings()).To(reports("still waiting for it", "hook-delete-policy"))
	expect(t, patienceEnds(gone("", timeline.Completed).UnderArgoCD().Created("Deployment/app"))).To(BeTrue())
	expect(t, gone("", timeline.Completed).Claims(result.Failed, `jobs.batch "migrate" not found`).Findings()).To(reports("could not find it", "a hash of that"))
	expect(t, step("", 600, timeline.Completed).UnderArgoCD().Created("Deployment/app").Claims(result.Succeeded, "").Findings(id)).To(ConsistOf(HaveField("Severity", result.Warning)))

	tested := step("", 600, timeline.Completed).UnderArgoCD().Claims(result.Succeeded, "")
	tested.Action = result.Test
	for name, b := range map[string]*analysistest.Builder{
		"the engine saw it complete": gone(preInstall, timeline.Completed).Deployed().Claims(result.Succeeded, ""),
		"the engine saw it fail":     gone(preInstall, timeline.Failed).Claims(result.Failed, "job migrate failed"),
		"the engine has moved on":    stuck(gone(preInstall, timeline.Completed).Deployed()),
		"a pod is unready":           stuck(gone("", timeline.Completed).UnderArgoCD().Created("Deployment/app").UnreadyPod("Deployment/app")),
		"an object awaits an address": stuck(gone("", timeline.Completed).UnderArgoCD().Created("Deployment/app", "Service/app").
			With("Service/app", func(o *state.Object) { o.Awaits = state.Address })),
		"the step deploys nothing":    tested,
		"it went before its TTL":      stuck(step(preInstall, 600, timeline.Completed).Deleted(job)),
		"it went after the claim":     step("", 0, timeline.Failed).Claims(result.Succeeded, "").Deleted(job),
		"Helm does not miss it later": step("", 600, timeline.Completed).Claims(result.Succeeded, ""),
	} {
		expect(t, b.Findings(id)).To(BeEmpty(), name)
	}
}
