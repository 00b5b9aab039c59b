package expect

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

func TestAScenarioMayListTheParent(t *testing.T) {
	g := NewWithT(t)
	steps := []result.Step{{Status: result.Judged, Findings: []result.Finding{{ID: "exact", Severity: result.Error, Refines: []string{"general"}}}}}
	for _, listed := range []string{"general", "exact"} {
		g.Expect(Check(scenario.Expectation{Findings: []string{listed}}, steps)).To(BeEmpty(), listed)
	}
	g.Expect(Check(scenario.Expectation{NoFindings: []string{"general"}}, steps)).To(HaveLen(1))
	g.Expect(Check(scenario.Expectation{Findings: []string{}}, steps)).To(HaveLen(1))
	g.Expect(Check(scenario.Expectation{Findings: []string{"other"}}, steps)).To(HaveLen(2))
}
