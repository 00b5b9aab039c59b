//go:build e2e

package suites

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/timeline"
)

var _ = Describe("handover", Label("handover"), func() {
	describeScenarios("handover")

	It("has Helm 3 write the install, and each engine its own upgrade", reading("handover-unchanged"), func() {
		managers := map[string]string{"helm": "helm", "flux": "helm-controller", "argo": "argocd-controller"}
		written := func(verb timeline.Verb, manager string) OmegaMatcher {
			return ContainElement(And(HaveField("Object", timeline.Ref("Deployment/app")), HaveField("Verb", verb), HaveField("Manager", manager)))
		}
		for _, run := range runsOf("handover-unchanged") {
			Expect(run.Steps[0].Timeline).To(written(timeline.Created, "helm"), "on "+run.Engine)
			for prefix, manager := range managers {
				if strings.HasPrefix(run.Engine, prefix) {
					Expect(run.Steps[2].Timeline).To(written(timeline.Changed, manager), "on "+run.Engine)
				}
			}
		}
	})
})
