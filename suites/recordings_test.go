//go:build e2e

package suites

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

// recording is as much of a file in fixtures/recordings as is needed here.
type recording struct {
	ScenarioDigest string
	EngineVersion  string
	Steps          []struct {
		Outline  []string
		Evidence struct{ Claim result.Claim }
	}
}

// holdToRecordings fails on a stale recording, and skips the spec if a run has none.
func holdToRecordings(runs []result.Run) {
	GinkgoHelper()
	var stale, missing []string
	for _, run := range runs {
		Expect(run.Error).To(BeEmpty())
		name := run.Scenario + "." + strings.Replace(run.Engine, "flux-model", "flux", 1) + ".json"
		data, err := os.ReadFile(filepath.Join("..", "fixtures", "recordings", name))
		if errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, name)
			continue
		}
		Expect(err).NotTo(HaveOccurred())
		var recorded recording
		Expect(json.Unmarshal(data, &recorded)).To(Succeed())
		if recorded.ScenarioDigest != run.ScenarioDigest {
			stale = append(stale, name)
			continue
		}
		for i, step := range run.Steps {
			for at, line := range recorded.Steps[i].Outline {
				recorded.Steps[i].Outline[at] = strings.ReplaceAll(line, "NAMESPACE", run.Namespace)
			}
			got, want := step.Timeline.Outline(), recorded.Steps[i].Outline
			// Where a scenario leaves the claim to a race, the two can agree only until one of them stops.
			if run.Passed() && step.Claim != recorded.Steps[i].Evidence.Claim {
				shared := min(len(got), len(want))
				got, want = got[:shared], want[:shared]
			}
			Expect(got).To(HaveExactElements(want), "step %d on %s, against helm-controller %s", i+1, run.Engine, recorded.EngineVersion)
		}
	}
	if len(stale) > 0 {
		Fail(fmt.Sprintf("%d of %d runs have a stale recording in fixtures/recordings: %s. Record each again, or delete it to mark the scenario \"model only\".",
			len(stale), len(runs), strings.Join(stale, ", ")))
	}
	if len(missing) > 0 {
		Skip(fmt.Sprintf("model only: %d of %d runs have no recording of the real controller: %s", len(missing), len(runs), strings.Join(missing, ", ")))
	}
}
