package matchers

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func stuckStep() result.Step {
	return result.Step{
		Action: result.Upgrade, Status: result.Judged, Claim: result.Stuck, Reality: result.Unhealthy,
		Findings: []result.Finding{{ID: "probe-failing", Severity: result.Error, Message: "it fails a probe"}},
		Rendered: []timeline.Ref{"Job/migrate", "Job/seed", "Deployment/app", "Deployment/idle", "Secret/db"},
		Timeline: timeline.Timeline{
			{Object: "Secret/db", Verb: timeline.Changed},
			{Object: "Pod/migrate-1", Owner: "Job/migrate", Verb: timeline.Created, Needs: []timeline.Ref{"Secret/db", "Secret/late"}, Missing: []timeline.Ref{"Secret/late"}},
			{Object: "Job/migrate", Verb: timeline.Started, Again: true},
			{Object: "Deployment/app", Verb: timeline.Rolled},
		},
	}
}

func TestEachMatcherTellsTrueFromFalse(t *testing.T) {
	for _, pair := range [][2]types.GomegaMatcher{
		{HaveClaim(result.Stuck), HaveClaim(result.Failed)},
		{HaveReality(result.Unhealthy), HaveReality(result.Healthy)},
		{HaveFinding("probe-failing"), HaveFinding("false-success")},
		{HaveOrder("Job/migrate started", "Deployment/app rolled"), HaveOrder("Deployment/app rolled", "Job/migrate started")},
		{HaveRun("Job/migrate"), HaveRun("Job/seed")},
		{HaveRunAgain("Job/migrate"), HaveRunAgain("Job/seed")},
		{HaveRolled("Deployment/app"), HaveRolled("Deployment/idle")},
		{HaveChanged("Secret/db"), HaveChanged("Deployment/idle")},
		{HaveSecretInTime("db", "Job/migrate"), HaveSecretInTime("late", "Job/migrate")},
	} {
		NewWithT(t).Expect(stuckStep()).To(pair[0])
		NewWithT(t).Expect(result.Run{Steps: []result.Step{stuckStep()}}).NotTo(pair[1])
	}
}

func TestANegationCannotPassForTheWrongReason(t *testing.T) {
	g := NewWithT(t)
	g.Expect(HaveRun("Job/sede").Match(stuckStep())).Error().To(MatchError("the chart has no Job/sede"))
	g.Expect(HaveFinding("probe-fails").Match(stuckStep())).Error().To(MatchError(ContainSubstring(`did you mean "probe-failing"`)))
	g.Expect(HaveClaim(result.Stuck).Match(result.Step{Status: result.Errored, Message: "engine down"})).Error().To(MatchError(ContainSubstring("engine down")))
	g.Expect(HaveClaim(result.Stuck).Match("stuck")).Error().To(MatchError(ContainSubstring("got string")))

	broken := result.Run{Error: "engine down", Steps: []result.Step{stuckStep()}}
	g.Expect(HaveClaim(result.Stuck).Match(broken)).Error().To(HaveOccurred())
	g.Expect(MeetExpectations().Match(broken)).Error().To(HaveOccurred())
}

func TestFailuresGiveActualRelationAndExpected(t *testing.T) {
	g := NewWithT(t)
	matcher := HaveOrder("Deployment/app rolled", "Job/migrate started")
	g.Expect(matcher.Match(stuckStep())).To(BeFalse())
	g.Expect(matcher.FailureMessage(nil)).To(MatchRegexp(`(?s)upgrade: stuck.*to have, in order.*Job/migrate started came before Deployment/app rolled`))
	g.Expect(matcher.NegatedFailureMessage(nil)).To(ContainSubstring("not to have, in order"))

	missed := stuckStep()
	missed.Misses = []result.Miss{{Key: "claim", Expected: "succeeded", Actual: "stuck"}}
	matcher = MeetExpectations()
	g.Expect(matcher.Match(result.Run{Steps: []result.Step{missed}})).To(BeFalse())
	g.Expect(matcher.FailureMessage(nil)).To(ContainSubstring("expected: succeeded"))
}
