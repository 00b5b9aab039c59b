package run

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/scenario"
)

func TestRecordedRunsMeetTheirScenariosWhenJudgedAgain(t *testing.T) {
	g := NewWithT(t)
	catalogue, err := scenariofile.Catalogue()
	g.Expect(err).NotTo(HaveOccurred())
	repository := os.DirFS("../../../..")
	var all, stale []string
	for _, folder := range []string{"fixtures/recordings", "harness/internal/analysis/testdata"} {
		names, err := fs.Glob(repository, folder+"/*.json")
		g.Expect(names, err).NotTo(BeEmpty())
		all = append(all, names...)
	}
	for _, name := range all {
		recorded, err := recording.Read(repository, name)
		g.Expect(err).NotTo(HaveOccurred())
		at := slices.IndexFunc(catalogue, func(s *scenario.Scenario) bool { return s.Name == recorded.Scenario })
		if at < 0 {
			stale = append(stale, name+": its scenario is gone")
			continue
		}
		planned, err := script.New(script.Files{Scenario: catalogue[at]})
		g.Expect(err).NotTo(HaveOccurred())
		if planned.Digest != recorded.ScenarioDigest {
			stale = append(stale, fmt.Sprintf("%s: bin/seatrial run %s --engines %s --record %s", name, recorded.Scenario, recorded.Engine, path.Dir(name)))
			continue
		}
		t.Run(path.Base(name), func(t *testing.T) { replay(NewWithT(t), catalogue[at], planned, recorded) })
	}
	// This fails, since go test shows neither a skip nor the output of a package that passes.
	if len(stale) > 0 {
		t.Errorf("%d of %d recordings are stale, because their scenario or its chart has changed. Record each again:\n%s\n"+
			"If you cannot run the real helm-controller, delete the file from fixtures/recordings. make docs then marks the scenario \"model only\".",
			len(stale), len(all), strings.Join(stale, "\n"))
	}
}

func replay(g Gomega, s *scenario.Scenario, planned *script.Script, recorded recording.Recording) {
	r := &Run{Script: planned, EngineID: engine.ParseID(recorded.Engine)}
	for _, step := range recorded.Steps {
		taken := Step{}
		if taken.Outcome.Unsupported = "as recorded"; step.Evidence != nil {
			taken = Step{Evidence: *step.Evidence}
		}
		r.Steps = append(r.Steps, taken)
	}
	steps := r.Conclude(nil)
	for i := range steps {
		g.Expect(expect.Check(expect.For(s.Steps[i], recorded.Engine), steps[:i+1])).To(BeEmpty(), "step %d", i+1)
	}
}
