//go:build e2e

package cli

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

// testGitOps has releases that fail unless each of their definitions' settings reaches the engine.
func testGitOps(t *testing.T) {
	const fleet = "testdata/fleet"
	_, report := checked(t, 0, "--gitops", fleet, "--gitops-source", "https://git.example.test/fleet.git="+fleet, "--only", "web*", "--steps", "install", "--watch", "0")
	installed := HaveField("Steps", ContainElement(And(HaveField("Action", result.Install), HaveField("Claim", result.Succeeded), HaveField("Reality", result.Healthy))))
	NewWithT(t).Expect(report.Runs).To(HaveExactElements(
		And(installed, HaveField("Engine", HavePrefix("flux")), HaveField("Namespace", "fleet-flux")),
		And(installed, HaveField("Engine", "argocd"), HaveField("Namespace", "fleet-argocd")),
	))
}
