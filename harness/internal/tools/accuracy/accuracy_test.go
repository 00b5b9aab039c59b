package accuracy

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// The gates are the recall that was last measured. Raise one when lint does better, and never lower it.
var (
	gate         = Share{Right: 141, All: 205}
	fallbackGate = Share{Right: 110, All: 158}
)

var cluster = render.For("v1.34.0").Cached()

func linted(entry batch.Entry) result.Run {
	return lint.Run(entry.Trial, trial.Options{}, cluster)
}

// holdTo lists every disagreement when the test fails, or is run with -v.
func holdTo(t *testing.T, tally *Tally, least Share) {
	t.Logf("\n%s", tally)
	NewWithT(t).Expect(tally.FalseErrors).To(BeEmpty(), "errors were predicted for steps that went well")
	if recall := tally.Recall(); recall.Below(least) {
		t.Errorf("%s faults are predicted, and the gate is %s", recall, least)
	}
}

func TestLintHasNotRegressedOnOurFixtures(t *testing.T) {
	g := NewWithT(t)
	catalogue, err := scenariofile.Catalogue()
	g.Expect(err).NotTo(HaveOccurred())
	entries, err := batch.Entries(catalogue, nil)
	g.Expect(err).NotTo(HaveOccurred())

	tally := New()
	for _, entry := range entries {
		tally.Add(linted(entry), entry.Expect)
	}
	holdTo(t, tally, gate)
}

// This covers what check predicts where the default release of Argo CD cannot be had.
func TestLintHasNotRegressedForTheFallbackArgoCD(t *testing.T) {
	catalogue, err := scenariofile.Catalogue()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	tally := New()
	for _, s := range catalogue {
		entries, _ := batch.Entries([]*scenario.Scenario{s}, []string{"argocd@" + images.FallbackArgoCD}) // it may not list argocd
		for _, entry := range entries {
			var observed []scenario.Expectation
			for _, step := range s.Steps {
				observed = append(observed, expect.ForVersion(step, entry.Choice.Listed, images.FallbackArgoCD))
			}
			tally.Add(linted(entry), observed)
		}
	}
	holdTo(t, tally, fallbackGate)
}

func TestTallyCountsAgainstLint(t *testing.T) {
	const id = "hook-needs-later-resource"
	predicted := result.Step{Status: result.Linted, Findings: []result.Finding{{ID: id, Severity: result.Error}}}
	silent := result.Step{Status: result.Linted}
	stuck, fine := scenario.Expectation{Claim: "stuck", Findings: []string{id}}, scenario.Expectation{Claim: "succeeded"}
	g, tally := NewWithT(t), New()
	add := func(name, engine string, step result.Step, observed scenario.Expectation) {
		tally.Add(result.Run{Scenario: name, Engine: engine, Steps: []result.Step{step}}, []scenario.Expectation{observed})
	}
	add("a", "helm3", predicted, stuck)
	add("a", "helm4", predicted, stuck)
	add("b", "helm3", silent, fine)
	g.Expect(tally.Recall()).To(Equal(Share{1, 1}), "a fault counts once")
	g.Expect(tally.FalseErrors).To(BeEmpty())

	add("c", "helm3", silent, stuck)
	add("c", "helm4", predicted, stuck)
	g.Expect(tally.Recall()).To(Equal(Share{1, 2}), "a fault must be predicted for each engine")

	add("d", "helm3", predicted, scenario.Expectation{Claim: "failed", Findings: []string{"job-failed"}})
	add("e", "helm3", result.Step{Status: result.Skipped}, stuck)
	g.Expect(tally.Recall()).To(Equal(Share{1, 4}), "what lint cannot predict counts too")

	add("f", "helm3", predicted, fine)
	g.Expect([][]string{tally.FalseErrors, tally.Unconfirmed}).To(HaveEach(HaveLen(1)))
	g.Expect(tally.String()).To(And(ContainSubstring("missed: c: "+id+", on helm3\n"), ContainSubstring("3 of 5 errors")))
	g.Expect(tally.Recall().Below(Share{2, 8})).To(BeFalse())
	g.Expect(tally.Recall().Below(Share{2, 7})).To(BeTrue())
}
