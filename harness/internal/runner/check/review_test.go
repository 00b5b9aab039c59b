package check

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/config/checkconfig"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAcceptingTheGeneralFindingsAcceptsTheExactOne(t *testing.T) {
	passes := func(refines []string, accepted ...checkconfig.Acceptance) bool {
		run := result.Run{Steps: []result.Step{{Action: result.Install, Findings: []result.Finding{
			{ID: "exact", Severity: result.Error, Objects: []timeline.Ref{"Deployment/other/app"}, Refines: refines},
		}}}}
		(&reviewer{rules: []checkconfig.Rule{{Accept: accepted}}, failOn: result.Error}).review(&run)
		return run.Passed()
	}
	g := NewWithT(t)
	general := checkconfig.Acceptance{Finding: "general", Object: "Deployment/app", Reason: "known"}
	g.Expect(passes([]string{"general"}, general)).To(BeTrue())
	g.Expect(passes(nil, general)).To(BeFalse())
	g.Expect(passes([]string{"another", "general"}, general)).To(BeFalse())
	general.Object = "Deployment/db"
	g.Expect(passes([]string{"general"}, general)).To(BeFalse())
}
