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

// damaged gives each recorded step again and again, with some of its events and live objects gone.
func damaged(t *testing.T, check func(g *WithT, e facts.Evidence)) {
	folder := os.DirFS("../../../fixtures/recordings")
	names, err := fs.Glob(folder, "*.json")
	NewWithT(t).Expect(names, err).NotTo(BeEmpty())
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range names {
		saved, err := recording.Read(folder, name)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		t.Run(name, func(t *testing.T) {
			for _, step := range saved.Steps {
				for loss := 0.0; step.Evidence != nil && loss < 0.5; loss += 0.1 {
					e := *step.Evidence
					e.Events = slices.DeleteFunc(slices.Clone(e.Events), func(timeline.Event) bool { return random.Float64() < loss })
					e.Live = slices.DeleteFunc(slices.Clone(e.Live), func(state.Object) bool { return random.Float64() < loss })
					check(NewWithT(t), e)
				}
			}
		})
	}
}

func TestTheJudgeIsPure(t *testing.T) {
	damaged(t, func(g *WithT, e facts.Evidence) {
		before, err := json.Marshal(e)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(analysis.Findings(facts.Of(e))).To(Equal(analysis.Findings(facts.Of(e))))
		g.Expect(json.Marshal(e)).To(Equal(before))
	})
}

func TestAStepThatIsNotOKAlwaysHasAFinding(t *testing.T) {
	damaged(t, func(g *WithT, e facts.Evidence) {
		if e.Claim == result.Failed || e.Claim == result.Stuck || analysis.Reality(facts.Of(e)) == result.Unhealthy {
			g.Expect(analysis.Findings(facts.Of(e))).To(ContainElement(And(HaveField("Severity", Not(Equal(result.Info))), HaveField("Fix", Not(BeEmpty())))))
		}
	})
}

func TestNothingEndsAPatientWaitAndNothingIsProvedBesideOutsiders(t *testing.T) {
	damaged(t, func(g *WithT, e facts.Evidence) {
		e = waiting(e)
		e.ExternalWriters = true
		g.Expect(analysis.Stuck(facts.Of(e))).NotTo(Equal(result.Proved))
		e.ExternalWriters, e.Patient = false, true
		g.Expect(analysis.Stuck(facts.Of(e))).To(BeEmpty())
	})
}
