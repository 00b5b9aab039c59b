package accuracy

import (
	"flag"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

var update = flag.Bool("update", false, "rewrite the table in docs/lint.md")

// TestLintAgreesWithTheRealEngines lists every disagreement when it is run with -v.
func TestLintAgreesWithTheRealEngines(t *testing.T) {
	g := NewWithT(t)
	catalogue, err := scenariofile.Catalogue()
	g.Expect(err).NotTo(HaveOccurred())
	entries, err := batch.Entries(catalogue, nil)
	g.Expect(err).NotTo(HaveOccurred())

	tally := New()
	for _, entry := range entries {
		tally.Add(linted(entry), entry.Expect)
	}
	t.Logf("Missed:\n%s\n\nUnconfirmed:\n%s\n\n%s", strings.Join(tally.Missed, "\n"), strings.Join(tally.Unconfirmed, "\n"), tally.Markdown())
	if len(tally.FalseErrors) > 0 {
		t.Errorf("Errors were predicted for steps that went well:\n%s", strings.Join(tally.FalseErrors, "\n"))
	}
	g.Expect(tally.Recall()).To(BeNumerically(">=", 0.9))

	const page, marker = "../../../../docs/lint.md", "<!-- make docs writes the rest of this page -->"
	have, err := os.ReadFile(page)
	g.Expect(err).NotTo(HaveOccurred())
	written, _, _ := strings.Cut(string(have), marker)
	if want := written + marker + "\n\n" + tally.Markdown() + "\n"; *update {
		g.Expect(os.WriteFile(page, []byte(want), 0o644)).To(Succeed())
	} else if string(have) != want {
		t.Error("docs/lint.md is out of date: run make docs")
	}
}

// TestLintAgreesWithTheFallbackArgoCD covers what check predicts where the default release cannot be had.
func TestLintAgreesWithTheFallbackArgoCD(t *testing.T) {
	g := NewWithT(t)
	catalogue, err := scenariofile.Catalogue()
	g.Expect(err).NotTo(HaveOccurred())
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
	g.Expect(tally.FalseErrors).To(BeEmpty())
	g.Expect(tally.Recall()).To(BeNumerically(">=", 0.9))
}

func TestTallyCountsAgainstLint(t *testing.T) {
	const id = "hook-needs-later-resource"
	predicted := result.Step{Action: result.Install, Status: result.Linted, Findings: []result.Finding{{ID: id, Severity: result.Error}}}
	silent := result.Step{Action: result.Install, Status: result.Linted}
	stuck, fine := scenario.Expectation{Claim: "stuck", Findings: []string{id}}, scenario.Expectation{Claim: "succeeded"}
	add := func(tally *Tally, step result.Step, observed scenario.Expectation) {
		tally.Add(result.Run{Steps: []result.Step{step}}, []scenario.Expectation{observed})
	}
	g, tally := NewWithT(t), New()
	add(tally, predicted, stuck)
	add(tally, silent, fine)
	g.Expect(tally.Recall()).To(Equal(1.0))
	g.Expect(tally.FalseErrors).To(BeEmpty())

	add(tally, silent, stuck)
	add(tally, predicted, fine)
	add(tally, predicted, scenario.Expectation{Claim: "failed", Findings: []string{"job-failed"}})
	g.Expect(tally.Recall()).To(Equal(0.5))
	g.Expect([][]string{tally.Missed, tally.FalseErrors, tally.Unconfirmed}).To(HaveEach(HaveLen(1)))
	g.Expect(tally.Markdown()).To(ContainSubstring("| **All** | 1 of 2 (50%) | 1 of 3 (33%) |  |"))
}
