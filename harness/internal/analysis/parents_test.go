package analysis

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func found(id string, severity result.Severity, object timeline.Ref) rules.Finding {
	f := rules.About(object).As(severity)
	f.ID = id
	return f
}

func TestAnExactFindingHidesItsParentAndItsSymptoms(t *testing.T) {
	g := NewWithT(t)
	for exactID, otherID := range map[string]string{"out-of-memory": "job-failed", "probe-port-closed": "probe-failing"} {
		other := found(otherID, result.Error, "Job/a").Blocking()
		exact := found(exactID, result.Error, "Job/a")
		g.Expect(mostExact([]rules.Finding{other, exact})).To(ConsistOf(exact.Blocking()))
		g.Expect(mostExact([]rules.Finding{other, exact.As(result.Warning)})).To(HaveLen(2), "a warning hides no error")
		g.Expect(mostExact([]rules.Finding{other, found(exactID, result.Error, "Job/b")})).To(HaveLen(2), "another object")
	}
}

func TestOnlyItsParentNamesAFinding(t *testing.T) {
	names := func(name, id string) bool {
		return complete(rulesByID()[id], make([]rules.Finding, 1), facts.Of(facts.Evidence{}), result.Observed)[0].Is(name)
	}
	g := NewWithT(t)
	g.Expect(names("probe-failing", "probe-port-closed")).To(BeTrue())
	g.Expect(names("probe-port-closed", "probe-failing")).To(BeFalse())
	g.Expect(names("job-failed", "out-of-memory")).To(BeFalse(), "a symptom")
	for _, id := range IDs() {
		g.Expect(names(rules.Unexplained, id)).To(Equal(id == rules.Unexplained), id)
	}
}

func TestTheRelationsNameOnlyRulesThatExist(t *testing.T) {
	g := NewWithT(t)
	for _, rule := range Rules() {
		if rule.Parent != "" {
			g.Expect(IDs()).To(ContainElement(rule.Parent))
			g.Expect(Parent(rule.Parent)).To(BeEmpty(), "a finding's refines holds no grandparent")
		}
		g.Expect(IDs()).To(ContainElements(rule.Symptoms))
	}
}

func TestACauseIsTheSameWhateverTheRun(t *testing.T) {
	classified := func(namespace string, objects ...timeline.Ref) result.Finding {
		f := result.Finding{ID: "needs-missing-object", Template: "templates/job.yaml", Objects: objects}
		report := &result.Report{Runs: []result.Run{{Namespace: namespace, Steps: []result.Step{{Findings: []result.Finding{f}}}}}}
		Classify(report)
		return report.Runs[0].Steps[0].Findings[0]
	}
	g := NewWithT(t)
	first := classified("one", "Job/seed-1", "Secret/db-one")
	g.Expect(first.Category).To(Equal(result.CategoryHooks))
	g.Expect(classified("two", "Job/seed-2", "Secret/db-two").Cause).To(Equal(first.Cause))
	g.Expect(classified("one", "Job/seed-1", "Secret/tls-one").Cause).NotTo(Equal(first.Cause))
}
