//go:build e2e

package suites

import (
	"encoding/json"
	"errors"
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
	Steps          []struct{ Outline []string }
}

func holdToRecordings(runs []result.Run) {
	GinkgoHelper()
	held := 0
	for _, run := range runs {
		Expect(run.Error).To(BeEmpty())
		name := run.Scenario + "." + strings.Replace(run.Engine, "flux-model", "flux", 1) + ".json"
		data, err := os.ReadFile(filepath.Join("..", "fixtures", "recordings", name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		Expect(err).NotTo(HaveOccurred())
		var recorded recording
		Expect(json.Unmarshal(data, &recorded)).To(Succeed())
		if recorded.ScenarioDigest != run.ScenarioDigest {
			continue
		}
		held++
		for i, step := range run.Steps {
			for at, line := range recorded.Steps[i].Outline {
				recorded.Steps[i].Outline[at] = strings.ReplaceAll(line, "NAMESPACE", run.Namespace)
			}
			Expect(step.Timeline.Outline()).To(HaveExactElements(recorded.Steps[i].Outline),
				"step %d on %s, against helm-controller %s", i+1, run.Engine, recorded.EngineVersion)
		}
	}
	if held < len(runs) {
		Skip("model only: the scenario has no current recording of the real controller")
	}
}
