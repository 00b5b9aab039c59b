package scenariofile

import (
	"maps"
	"path"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/live"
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
	var unshown []string
	for _, rule := range analysis.Rules() {
		if firesInARun(rule) && !slices.Contains(shown, rule.ID) {
			unshown = append(unshown, rule.ID)
		}
	}
	g.Expect(unshown).To(BeEmpty())
}

// firesInARun is false for a rule that only predicts, and for one that reads the record of a live release, which no run has.
func firesInARun(rule rules.Rule) bool {
	return rule.Find != nil && !slices.ContainsFunc(live.Rules, func(other rules.Rule) bool { return other.ID == rule.ID })
}

func TestEveryBuiltInScenarioIsDescribedAndRunsOnAllFourEngines(t *testing.T) {
	g := NewWithT(t)
	catalogue, err := Catalogue()
	g.Expect(catalogue, err).NotTo(BeEmpty())
	for _, s := range catalogue {
		g.Expect(s.Description).NotTo(BeEmpty(), s.Name)
		g.Expect(s.Labels).To(HaveExactElements(BeElementOf("incident", "catalogue"), BeElementOf("hooks", "waits", "secrets", "rollouts", "handover")), s.Name)
		// The scenarios of that file are each about one tool's options or releases.
		if s.Engines != nil && path.Base(s.File) != "catalogue-helm.yaml" {
			g.Expect(s.Engines).To(ContainElements(HavePrefix("helm3"), HavePrefix("helm4"), HavePrefix("flux"), HavePrefix("argocd")), s.Name)
		}
	}
}
