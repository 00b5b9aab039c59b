package scenariofile

import (
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/scenario"
)

func expectations(s *scenario.Scenario) (all []scenario.Expectation) {
	for _, step := range s.Steps {
		if all = slices.AppendSeq(all, maps.Values(step.Except)); step.Expect != nil {
			all = append(all, *step.Expect)
		}
	}
	return all
}

// The suites then show both halves on a real cluster.
func TestEveryFindingIsExpectedOfAFaultAndForbiddenOnAFixInTheSameFile(t *testing.T) {
	g := NewWithT(t)
	catalogue, err := Catalogue()
	g.Expect(err).NotTo(HaveOccurred())
	fires, silent := map[string][]string{}, map[string][]string{}
	for _, s := range catalogue {
		for _, want := range expectations(s) {
			fires[s.File], silent[s.File] = append(fires[s.File], want.Findings...), append(silent[s.File], want.NoFindings...)
		}
	}
	var shown []string
	for file, ids := range fires {
		shown = append(shown, slices.DeleteFunc(ids, func(id string) bool { return !slices.Contains(silent[file], id) })...)
	}
	g.Expect(slices.DeleteFunc(analysis.IDs(), func(id string) bool { return slices.Contains(shown, id) })).To(BeEmpty())
}

func TestEveryBuiltInScenarioIsDescribedAndRunsOnAllFourEngines(t *testing.T) {
	g := NewWithT(t)
	catalogue, err := Catalogue()
	g.Expect(catalogue, err).NotTo(BeEmpty())
	for _, s := range catalogue {
		g.Expect(s.Description).NotTo(BeEmpty(), s.Name)
		g.Expect(s.Labels).To(HaveExactElements(BeElementOf("incident", "catalogue"), BeElementOf("hooks", "waits", "secrets", "rollouts")), s.Name)
		if s.Engines != nil {
			g.Expect(s.Engines).To(ContainElements(HavePrefix("helm3"), HavePrefix("helm4"), HavePrefix("flux"), HavePrefix("argocd")), s.Name)
		}
	}
}
