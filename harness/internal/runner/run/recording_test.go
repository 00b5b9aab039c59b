package run_test

import (
	"encoding/json"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestARecordingGivesBackWhatTheRunDerived(t *testing.T) {
	const (
		steps = "steps: [{install: {values: {password: hunter2-hunter2, extra: [" + settings + "]}}}, " +
			"{patch: {object: Secret/db, with: {stringData: {password: another-password}}}}]"
	)
	given(t, steps, func(f *fixture) {
		f.steps()
		folder := f.t.TempDir()
		f.Expect(recording.Write(folder, f.run.Recording())).To(Succeed())
		recorded, err := recording.Read(os.DirFS(folder), "demo.helm4.json")
		f.Expect(err).NotTo(HaveOccurred())
		for i, step := range f.run.Steps {
			got, want := recorded.Steps[i].Evidence, step.Evidence
			f.Expect(got.Live).To(And(Not(BeEmpty()), Equal(want.Live)))
			f.Expect(got.Manifest.Refs()).To(Equal(want.Manifest.Refs()))
			f.Expect(got.Drifted).To(Equal(want.Drifted))
		}
		f.Expect(recorded.Steps[1].Evidence.Drifted).To(Equal(map[timeline.Ref][]string{"Secret/db": {"data.password"}}))
		// These are the two passwords, and their base64.
		f.Expect(json.Marshal(recorded)).NotTo(MatchRegexp("hunter2|aHVudGVy|another-password|YW5vdGhlci1w"))
	})
}
