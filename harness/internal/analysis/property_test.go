package analysis_test

import (
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Each recorded step is judged again and again, with some of its events and live objects gone.
func TestTheJudgeHoldsOnDamagedEvidence(t *testing.T) {
	folder := os.DirFS("../../../fixtures/recordings")
	names, err := fs.Glob(folder, "*.json")
	NewWithT(t).Expect(names, err).NotTo(BeEmpty())
	for i, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, random := NewWithT(t), rand.New(rand.NewPCG(3, uint64(i)))
			saved, err := recording.Read(folder, name)
			g.Expect(err).NotTo(HaveOccurred())
			for _, step := range saved.Steps {
				for loss := 0.0; step.Evidence != nil && loss < 0.5; loss += 0.1 {
					e := *step.Evidence
					e.Events = slices.DeleteFunc(slices.Clone(e.Events), func(timeline.Event) bool { return random.Float64() < loss })
					e.Live = slices.DeleteFunc(slices.Clone(e.Live), func(state.Object) bool { return random.Float64() < loss })
					checkFindings(g, e)
					checkWait(g, waiting(e))
				}
			}
		})
	}
}

func checkFindings(g *WithT, e facts.Evidence) {
	before, err := json.Marshal(e)
	g.Expect(err).NotTo(HaveOccurred())
	step := facts.Of(e)
	findings := analysis.Findings(step)
	g.Expect(analysis.Findings(facts.Of(e))).To(Equal(findings), "the judge is a function of the evidence")
	g.Expect(json.Marshal(e)).To(Equal(before), "the judge leaves the evidence as it is")

	if e.Claim == result.Failed || e.Claim == result.Stuck || analysis.Reality(step) == result.Unhealthy {
		actionable := And(HaveField("Severity", Not(Equal(result.Info))), HaveField("Fix", Not(BeEmpty())))
		g.Expect(findings).To(ContainElement(actionable), "a step that went wrong has a finding")
	}
}

func checkWait(g *WithT, e facts.Evidence) {
	e.ExternalWriters = true
	g.Expect(analysis.Stuck(facts.Of(e))).NotTo(Equal(result.Proved), "nothing is proved beside outsiders")
	e.ExternalWriters, e.Patient = false, true
	g.Expect(analysis.Stuck(facts.Of(e))).To(BeEmpty(), "nothing ends a patient wait")
}
