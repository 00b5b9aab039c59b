package flux

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/chart"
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
