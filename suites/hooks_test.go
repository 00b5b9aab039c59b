//go:build e2e

package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/seatrial/seatrial/harness/matchers"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var _ = Describe("hooks", Label("hooks"), func() {
	describeScenarios("hooks")

	Context("post-install-deadlock", reading("post-install-deadlock"), func() {
		It("is an error once a run that does not wait has shown the hook to cure the pods", func() {
			Expect(runsOf("post-install-deadlock", "helm3+nowait")).To(HaveEach(HaveOrder("Job/seed created", "Deployment/app ready")))
			for _, run := range runsOf("post-install-deadlock") {
				if run.Steps[0].Claim == result.Stuck {
					Expect(run.Steps[0].Findings).To(ConsistOf(And(HaveField("ID", "post-hook-deadlock"), HaveField("Severity", result.Error))))
				}
			}
		})
	})

	Context("install-hook-on-upgrade", reading("install-hook-on-upgrade"), func() {
		It("keeps the hook's log", func() {
			for _, run := range runsOf("install-hook-on-upgrade") {
				Expect(run.Steps[0].Timeline.About("Job/seed")).To(ContainElement(And(HaveField("Verb", timeline.Logged), HaveField("Message", "preparing"))))
			}
		})
		It("runs the hook again under Argo CD", func() {
			Expect(runsOf("install-hook-on-upgrade", "argocd")).To(HaveEach(And(HaveRunAgain("Job/seed"), HaveFinding("install-hook-reran"))))
		})
	})
})
