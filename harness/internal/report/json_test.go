package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"

	"github.com/seatrial/seatrial/harness/internal/proptest"
	"github.com/seatrial/seatrial/harness/result"
)

// The cases are drawn from the types, so a new field that JSON would lose fails this test.
func TestAReportSurvivesJSON(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		// The lists of rapid.Make, nested five deep, would make reports of many megabytes.
		var written result.Report
		randfill.NewWithSeed(rapid.Int64().Draw(r, "seed")).NumElements(0, 2).Fill(&written)
		written.SchemaVersion = result.SchemaVersion
		read, err := Read([]byte(drawn(t, JSON, &written)))
		if err != nil {
			r.Fatal(err)
		}
		if difference := cmp.Diff(&written, read, cmpopts.EquateEmpty()); difference != "" {
			r.Fatal(difference)
		}
	})
}
