package run_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/redact/redacttest"
	"github.com/seatrial/seatrial/harness/result"
)

func TestNoOutputOfARunShowsACredentialOrLosesWhatIsBesideIt(t *testing.T) {
	for seed := range 4 * redacttest.Holders {
		leak := redacttest.Draw(seed)
		given(t, "steps: [{install: {values: {extra: ["+strings.Join(leak.Objects, ", ")+"]}}}]", func(f *fixture) {
			var told strings.Builder
			f.run.Warn = func(text string) { told.WriteString(text) }
			shown := f.run.Redacted(result.Run{Steps: f.steps()})
			outputs := redacttest.Formats(f.t, &result.Report{FailOn: result.Error, Runs: []result.Run{shown}})
			recording, err := json.Marshal(f.run.Recording())
			f.Expect(err).NotTo(HaveOccurred())
			outputs["recording"], outputs["progress"] = string(recording), told.String()
			maps.Copy(outputs, f.saved())

			leak.ExpectHidden(f.t, outputs)
			for _, name := range []string{"JSON", "HTML", "recording", "events.txt"} {
				f.Expect(outputs[name]).To(ContainSubstring(redacttest.Kept), "%s: %s", leak, name)
			}
			f.Expect(outputs).To(HaveKeyWithValue(HavePrefix("logs/seed-"), MatchRegexp(`tried "?\[secret\]"? `+redacttest.Kept)), "%s", leak)
		})
	}
}
