package apply_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAPlaceholderNamesItsWriterOnlyIfThatIsKnown(t *testing.T) {
	g := NewWithT(t)
	suppliedFor := func(maker timeline.Ref) []result.Finding {
		b := analysistest.Step(t, result.Install, "{kind: Deployment, metadata: {name: web}}").Deployed().Claims(result.Succeeded, "")
		b.StandIn, b.Placeholders = true, []state.Placeholder{{Object: "Secret/tls", NeededBy: "Deployment/web", Maker: maker}}
		return b.Findings("needs-real-program")
	}
	g.Expect(suppliedFor("Job/issue")).To(ConsistOf(And(isAbout("Secret/tls", "Deployment/web", "Job/issue"), says("behind Job/issue"))))
	g.Expect(suppliedFor("")).To(ConsistOf(And(isAbout("Secret/tls", "Deployment/web"), says("cannot tell which"), Not(says("behind")))))
}

func TestAStandInCannotAnswerAWebhook(t *testing.T) {
	g := NewWithT(t)
	b := failedInstall(t, "{kind: ConfigMap, metadata: {name: settings}}", `failed calling webhook "check.example.com": connection refused`)
	g.Expect(b.Findings("needs-real-program")).To(BeEmpty())
	b.StandIn = true
	g.Expect(b.Findings()).To(ConsistOf(And(hasID("needs-real-program"), says("webhook"))))
}
