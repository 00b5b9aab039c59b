//go:build e2e

package suites

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	. "github.com/seatrial/seatrial/harness/matchers"
	"github.com/seatrial/seatrial/harness/timeline"
)

var _ = Describe("rollouts", Label("rollouts"), func() {
	describeScenarios("rollouts")

	Context("never-ready-caught", reading("never-ready-caught"), func() {
		It("rolls on the upgrade, and not on the install", func() {
			for _, run := range runsOf("never-ready-caught") {
				Expect(run.Steps[0]).NotTo(HaveRolled("Deployment/app"))
				Expect(run.Steps[1]).To(HaveRolled("Deployment/app"))
			}
		})

		It("shows the cluster each engine's own field manager", func() {
			managers := map[string]string{
				"helm3": "helm", "helm4": "helm", "flux": "helm-controller", "flux-model": "helm-controller", "argocd": "argocd-controller",
			}
			for _, run := range runsOf("never-ready-caught") {
				base, _, _ := strings.Cut(run.Engine, "+")
				Expect(run.Steps[1].Timeline).To(ContainElement(And(
					HaveField("Object", timeline.Ref("Deployment/app")), HaveField("Verb", timeline.Changed), HaveField("Manager", managers[base]),
				)), "on "+run.Engine)
			}
		})
	})

	It("waits out a slow start, and counts the rollouts that the Deployment itself counts", func(ctx context.Context) {
		run, client := runAndKeep(ctx, "testdata/slow.yaml")
		Expect(run).To(MeetExpectations())

		var deployment appsv1.Deployment
		Expect(client.Resources().Get(ctx, "app", run.Namespace, &deployment)).To(Succeed())
		Expect(deployment.Annotations).To(HaveKeyWithValue("deployment.kubernetes.io/revision", "2"))
	})
})
