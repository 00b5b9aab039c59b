package request

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAcceptingTheParentAcceptsItsChild(t *testing.T) {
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
	general.Object = "Deployment/db"
	g.Expect(passes([]string{"general"}, general)).To(BeFalse())
}

func TestAStepThatWentWrongFailsUnlessItsCauseIsAccepted(t *testing.T) {
	holdsUp := result.Finding{ID: "holds-up", Severity: result.Warning, Blocks: true}
	for name, c := range map[string]struct {
		claim    result.Claim
		beside   []result.Finding
		accepted string
		passes   bool
	}{
		"stuck on a warning":            {claim: result.Stuck},
		"that warning accepted":         {claim: result.Stuck, accepted: "holds-up", passes: true},
		"an unrelated error accepted":   {claim: result.Stuck, beside: []result.Finding{{ID: "other", Severity: result.Error}}, accepted: "other"},
		"the cluster holds it up too":   {claim: result.Stuck, beside: []result.Finding{{ID: "other", Severity: result.Inconclusive, Blocks: true}}, passes: true},
		"the engine succeeded after it": {claim: result.Succeeded, passes: true},
	} {
		run := result.Run{Steps: []result.Step{{Action: result.Install, Claim: c.claim, Findings: append(c.beside, holdsUp)}}}
		rules := []checkconfig.Rule{{Accept: []checkconfig.Acceptance{{Finding: c.accepted, Reason: "known"}}}}
		(&reviewer{rules: rules, failOn: result.Error}).review(&run)
		NewWithT(t).Expect(run.Passed()).To(Equal(c.passes), name)
	}
}

func TestARunThatTheClusterSkipsIsNotAPass(t *testing.T) {
	skipped := func(rules ...checkconfig.Rule) []result.Finding {
		run := result.Run{Skipped: "why", Steps: []result.Step{{Action: result.Install, Status: result.Skipped}}}
		(&reviewer{rules: rules, failOn: result.Error}).review(&run)
		return run.Steps[0].Findings
	}
	NewWithT(t).Expect(skipped()).To(ConsistOf(And(HaveField("ID", "not-tested"), HaveField("Severity", result.Inconclusive))))
	NewWithT(t).Expect(skipped(checkconfig.Rule{Skip: &checkconfig.Skip{Reason: "why"}})).To(BeEmpty())
}

func TestAnUpgradeFromABrokenReleaseNeverBlamesTheNewChart(t *testing.T) {
	stuck := func(action result.Action) result.Step {
		return result.Step{Action: action, Status: result.Judged, Claim: result.Stuck, Findings: []result.Finding{{ID: "cause", Severity: result.Error, Blocks: true}}}
	}
	well := func(action result.Action) result.Step {
		return result.Step{Action: action, Status: result.Judged, Claim: result.Succeeded}
	}
	reviewed := func(steps ...result.Step) result.Run {
		run := result.Run{Steps: steps}
		(&reviewer{failOn: result.Error, origin: "1.0.0", installsEarlier: true}).review(&run)
		return run
	}
	g := NewWithT(t)
	cured := reviewed(stuck(result.Install), well(result.Upgrade), stuck(result.Rollback))
	g.Expect([]bool{cured.Passed(), report.IsInconclusive(cured)}).To(HaveExactElements(true, false))
	inDoubt := reviewed(stuck(result.Install), stuck(result.Upgrade))
	g.Expect([]bool{inDoubt.Passed(), report.IsInconclusive(inDoubt)}).To(HaveExactElements(true, true))
	g.Expect(reviewed(well(result.Install), stuck(result.Upgrade)).Passed()).To(BeFalse())
}

func TestOnlyAnUnacceptedFindingAtOrAboveTheBarIsAMiss(t *testing.T) {
	finding := func(id string, severity result.Severity, object timeline.Ref) result.Finding {
		return result.Finding{ID: id, Severity: severity, Objects: []timeline.Ref{object}}
	}
	run := result.Run{Steps: []result.Step{{Action: result.Install, Findings: []result.Finding{
		finding("a", result.Error, "Secret/tls-1"), finding("a", result.Error, "Secret/db"), finding("b", result.Warning, "Job/j"),
		finding("c", result.Info, "Job/j"), finding("d", result.Inconclusive, "Job/j"),
	}}}}
	rules := []checkconfig.Rule{{Accept: []checkconfig.Acceptance{{Finding: "a", Object: "Secret/tls-*", Reason: "why"}}}}
	(&reviewer{rules: rules, failOn: result.Warning}).review(&run)
	NewWithT(t).Expect(run.Steps[0].Misses).To(HaveExactElements(HaveField("Actual", "a: "), HaveField("Actual", "b: ")))
	NewWithT(t).Expect(run.Steps[0].Findings[0].Accepted).To(Equal("why"))
}
