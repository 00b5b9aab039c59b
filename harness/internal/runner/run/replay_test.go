package run

import (
	"io/fs"
	"os"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/recording"
	"github.com/seatrial/seatrial/harness/internal/config/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/internal/runner/plan"
	"github.com/seatrial/seatrial/harness/scenario"
)

// A scenario that has changed since it was recorded is skipped here, and marked "model only" in the compatibility table.
func TestRecordedRunsMeetTheirScenariosWhenJudgedAgain(t *testing.T) {
	catalogue, err := scenariofile.Catalogue()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, folder := range []fs.FS{os.DirFS("../../../../fixtures/recordings"), os.DirFS("../../analysis/testdata")} {
		names, err := fs.Glob(folder, "*.json")
		NewWithT(t).Expect(names, err).NotTo(BeEmpty())
		for _, name := range names {
			t.Run(name, func(t *testing.T) { replay(t, catalogue, folder, name) })
		}
	}
}

func replay(t *testing.T, catalogue []*scenario.Scenario, folder fs.FS, name string) {
	g := NewWithT(t)
	recorded, err := recording.Read(folder, name)
	g.Expect(err).NotTo(HaveOccurred())
	at := slices.IndexFunc(catalogue, func(s *scenario.Scenario) bool { return s.Name == recorded.Scenario })
	g.Expect(at).NotTo(Equal(-1), "its scenario is gone: delete the recording")
	planned, err := plan.New(plan.Files{Scenario: catalogue[at]})
	g.Expect(err).NotTo(HaveOccurred())
	if planned.Digest != recorded.ScenarioDigest {
		t.Skip("the scenario has changed since it was recorded")
	}

	r := &Run{Plan: planned}
	for _, step := range recorded.Steps {
		taken := Step{}
		if taken.Outcome.Unsupported = "as recorded"; step.Evidence != nil {
			taken = Step{Evidence: *step.Evidence}
		}
		r.Steps = append(r.Steps, taken)
	}
	steps := r.Conclude(nil)
	for i := range steps {
		g.Expect(expect.Check(expect.For(catalogue[at].Steps[i], recorded.Engine), steps[:i+1])).To(BeEmpty(), "step %d", i+1)
	}
}
