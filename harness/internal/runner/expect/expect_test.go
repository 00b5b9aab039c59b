package expect

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestEachExpectationCanBeMissed(t *testing.T) {
	step := result.Step{
		Status: result.Judged, Claim: result.Stuck, StuckBy: result.Proved, Reality: result.Unhealthy,
		Findings: []result.Finding{{ID: "grave", Severity: result.Error, Message: "it hangs"}, {ID: "mild", Severity: result.Warning}},
		Rendered: []timeline.Ref{"Job/a", "Job/b"}, Present: []timeline.Ref{"Job/a"},
		Timeline: timeline.Timeline{{Object: "Job/a", Verb: timeline.Created}, {Object: "Job/a", Verb: timeline.Started}},
	}
	met := scenario.Expectation{
		Claim: "stuck", StuckBy: "proved", Reality: "unhealthy", Findings: []string{"grave"}, Mentions: []string{"hangs"},
		Order: []string{"Job/a created", "Job/* started"}, Ran: []string{"Job/a"}, NeverRan: []string{"Job/b"}, Absent: []string{"Job/b"},
	}
	NewWithT(t).Expect(Check(met, []result.Step{step})).To(BeEmpty())

	for actual, want := range map[string]scenario.Expectation{
		"judged":          {Status: "unsupported"},
		"stuck":           {Claim: "failed"},
		"proved":          {StuckBy: "timeout"},
		"unhealthy":       {Reality: "healthy"},
		"grave: it hangs": {Findings: []string{}},
		"grave, mild":     {Findings: []string{"grave", "other"}},
		"mild: ":          {NoFindings: []string{"mild"}},
		"none does":       {Mentions: []string{"crashes"}},
		"Job/a created came before Job/a started":          {Order: []string{"Job/a started", "Job/a created"}},
		"Job/b created never happened":                     {Order: []string{"Job/b created"}},
		"Job/a ran":                                        {NeverRan: []string{"Job/a"}},
		"Job/a did not run again":                          {RanAgain: []string{"Job/a"}},
		"Job/b does not exist":                             {Present: []string{"Job/b"}},
		"the chart has no Job/typo":                        {NeverRan: []string{"Job/typo"}},
		"no pod of Job/a that needs Secret/db was created": {Secrets: []scenario.SecretNeed{{Name: "db", NeededBy: "Job/a", Existed: new(false)}}},
	} {
		NewWithT(t).Expect(Check(want, []result.Step{step})).To(ConsistOf(HaveField("Actual", actual)))
	}
}

func TestAStepThatWasNotJudgedMeetsNothing(t *testing.T) {
	for _, status := range []result.Status{result.Errored, result.Skipped, result.Unsupported} {
		misses := Check(scenario.Expectation{NoFindings: []string{"grave"}}, []result.Step{{Status: status}})
		NewWithT(t).Expect(misses).To(ConsistOf(HaveField("Key", "status")))
	}
}

func TestExceptReplacesExpectWholeForExactlyItsEngine(t *testing.T) {
	g := NewWithT(t)
	step := scenario.Step{Expect: &scenario.Expectation{Claim: "stuck", Reality: "unhealthy"}, Except: map[string]scenario.Expectation{"helm3": {Claim: "failed"}}}
	g.Expect(For(step, "helm3")).To(Equal(scenario.Expectation{Claim: "failed"}))
	g.Expect(For(step, "helm3+nowait")).To(Equal(*step.Expect))
}

func TestAMissOnAnotherVersionSaysSo(t *testing.T) {
	g := NewWithT(t)
	want := scenario.Expectation{EngineVersion: "< 3.3"}
	g.Expect(NoteVersion([]result.Miss{{Expected: "x"}}, want, "v3.2.11")).To(ConsistOf(HaveField("Expected", "x")))
	g.Expect(NoteVersion([]result.Miss{{Expected: "x"}}, want, "v3.5.1")).To(ConsistOf(HaveField("Expected", ContainSubstring("< 3.3; this is v3.5.1"))))
}

func TestAStepMustSucceedUnlessItsExpectationForeseesTrouble(t *testing.T) {
	stuck := result.Step{
		Status: result.Judged, Claim: result.Stuck, StuckBy: result.Timeout, Reality: result.Unhealthy, Rendered: []timeline.Ref{"Deployment/app"},
		Findings: []result.Finding{{ID: "holds-up", Severity: result.Warning}},
	}
	misses := func(want scenario.Expectation) []result.Miss {
		return Check(For(scenario.Step{Upgrade: &scenario.Deploy{}, Expect: &want}, "helm4"), []result.Step{stuck})
	}
	for _, silent := range []scenario.Expectation{{}, {NotRolled: []string{"Deployment/app"}}, {Findings: []string{}}} {
		NewWithT(t).Expect(misses(silent)).To(ConsistOf(HaveField("Key", "claim")), "%+v", silent)
	}
	for _, foreseeing := range []scenario.Expectation{{Claim: "stuck"}, {StuckBy: "timeout"}, {Reality: "unhealthy"}, {Findings: []string{"holds-up"}}} {
		NewWithT(t).Expect(misses(foreseeing)).To(BeEmpty(), "%+v", foreseeing)
	}
}
