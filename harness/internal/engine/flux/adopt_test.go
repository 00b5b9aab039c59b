package flux

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

func TestHalfOfAControllersWorkersAreLeftToItsOwner(t *testing.T) {
	for arguments, want := range map[string]int{"--log-level=info": 2, "--concurrent=1": 1, "--concurrent 20": 10, "--concurrent=4 --concurrent=9": 4} {
		NewWithT(t).Expect(spareWorkers(arguments)).To(Equal(want), arguments)
	}
}

func TestAFailureBecomesFinalUnderTheGateThatRetries(t *testing.T) {
	g := NewWithT(t)
	spec, err := configured(nil, chart.Settings{})
	g.Expect(spec.Install.GetRetry(true), err).NotTo(BeNil())
	neverRetryForEver(&spec)
	g.Expect(spec.Install.GetRetry(true)).To(BeNil())
	g.Expect(spec.Upgrade.GetRetry(true)).To(BeNil())
}

func TestAControllerOnTheUsersClusterHasTheSelectorOfFluxsOwn(t *testing.T) {
	g := NewWithT(t)
	theirs := (&installation{cluster: engine.ClusterInfo{Existing: true}}).deployment()
	g.Expect(theirs).To(HaveField("Spec.Selector.MatchLabels", map[string]string{"app": "helm-controller"}))
	g.Expect(theirs).To(HaveField("Spec.Template.Labels", map[string]string{"app": "helm-controller", kube.NameLabel: "helm-controller"}))
	g.Expect(new(installation).deployment()).To(HaveField("Spec.Selector.MatchLabels", map[string]string{kube.NameLabel: "helm-controller"}),
		"a kept cluster has this selector already")
}
