package expect

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAnObjectIsKnownIfAnyStepRenderedOrSawIt(t *testing.T) {
	steps := []result.Step{
		{Rendered: []timeline.Ref{"Job/rendered"}},
		{Present: []timeline.Ref{"Pod/present-1"}, Timeline: timeline.Timeline{{Object: "Secret/seen", Verb: timeline.Deleted}}},
	}
	want := scenario.Expectation{
		NeverRan: []string{"Job/rendered", "Job/listed"}, Absent: []string{"Pod/present-*"},
		Order: []string{"Secret/seen deleted", "Job/ordered created"}, Secrets: []scenario.SecretNeed{{Name: "seen", NeededBy: "Job/needy"}},
	}
	NewWithT(t).Expect(UnknownObjects(want, steps)).To(ConsistOf([]timeline.Ref{"Job/listed", "Job/ordered", "Job/needy"}))
}

func TestASecretExistedOnlyIfNoPodThatNeededItMissedIt(t *testing.T) {
	db := []timeline.Ref{"Secret/db"}
	served := timeline.Event{Object: "Pod/a-1", Owner: "Job/a", Verb: timeline.Created, Needs: db}
	missed := timeline.Event{Object: "Pod/a-2", Owner: "Job/a", Verb: timeline.Created, Needs: db, Missing: db}
	others := timeline.Event{Object: "Pod/b-1", Owner: "Job/b", Verb: timeline.Created, Needs: db, Missing: db}
	misses := func(existed *bool, events ...timeline.Event) []result.Miss {
		want := scenario.Expectation{Secrets: []scenario.SecretNeed{{Name: "db", NeededBy: "Job/a", Existed: existed}}}
		return Check(want, []result.Step{{Status: result.Judged, Timeline: events}})
	}
	g := NewWithT(t)
	g.Expect(misses(nil, served, others)).To(BeEmpty())
	g.Expect(misses(nil, served, missed)).To(ConsistOf(HaveField("Key", "secrets")))
	g.Expect(misses(new(false), served, missed)).To(BeEmpty())
	g.Expect(misses(new(false), served, others)).To(ConsistOf(HaveField("Key", "secrets")))
}

func TestAStepWithNoExpectationMustGoWellAsFarAsItHasAnswers(t *testing.T) {
	g := NewWithT(t)
	g.Expect(For(scenario.Step{Install: &scenario.Deploy{}}, "helm3")).To(Equal(scenario.Expectation{Claim: "succeeded", Reality: "healthy"}))
	g.Expect(For(scenario.Step{Hold: &scenario.Hold{}}, "helm3")).To(Equal(scenario.Expectation{Reality: "healthy"}))
	g.Expect(For(scenario.Step{Delete: &scenario.Target{}}, "helm3")).To(BeZero())
}
