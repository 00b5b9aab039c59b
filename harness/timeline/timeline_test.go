package timeline

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAJobRanOnlyIfAContainerStarted(t *testing.T) {
	g := NewWithT(t)
	events := Timeline{
		{Object: "Job/blocked", Verb: Created},
		{Object: "Job/seed-2", Verb: Created}, {Object: "Job/seed-2", Verb: Started},
		{Object: "Secret/db", Verb: Created, Again: true},
	}
	g.Expect(events.Ran("Job/blocked")).To(BeFalse())
	g.Expect(events.Ran("Job/seed-*")).To(BeTrue())
	g.Expect(events.RanAgain("Job/seed-*")).To(BeFalse())
	g.Expect(events.RanAgain("Secret/db")).To(BeTrue())
}

func TestOutlineKeepsOnlyWhatAnEngineDecides(t *testing.T) {
	events := Timeline{
		{Object: "Job/z", Verb: Created, Hook: "pre-install"},
		{Object: "Pod/z-1", Verb: Created, Owner: "Job/z"},
		{Object: "Job/z", Verb: Completed, Hook: "pre-install"},
		{Object: "Secret/y", Verb: Created, Hook: "pre-install"}, {Object: "Secret/x", Verb: Created, Hook: "pre-install"},
		{Object: "Secret/b", Verb: Created}, {Object: "Secret/a", Verb: Changed},
		{Object: "Job/plain", Verb: Created}, {Object: "Job/plain", Verb: Completed},
		{Object: "Deployment/app", Verb: Ready},
	}
	for i := range events {
		events[i].Manager = "helm"
	}
	events = append(events, Event{Object: "Secret/by-a-pod", Verb: Created, Manager: "operator"})
	NewWithT(t).Expect(events.Outline()).To(Equal([]string{
		"Job/z created", "Job/z completed", "Secret/y created", "Secret/x created", "Secret/a changed", "Secret/b created", "Job/plain created",
	}))
	NewWithT(t).Expect(events[5].Object).To(BeEquivalentTo("Secret/b"), "the timeline itself was sorted")
}

func TestANameStandsForOneObjectAndAWildcardForAll(t *testing.T) {
	g := NewWithT(t)
	twin := Ref("Certificate.cert-manager.io/other/web")
	g.Expect([]string{twin.Kind(), twin.Name()}).To(HaveExactElements("Certificate", "web"))
	g.Expect(Ref("Certificate/web").Matches(twin)).To(BeFalse())
	g.Expect(Ref("Certificate/w*").Matches(twin)).To(BeTrue())
	g.Expect(Ref("Pod/other/*").Matches("Pod/other/a")).To(BeTrue())
	g.Expect(Ref("Pod/other/*").Matches("Pod/a")).To(BeFalse())
}
