package analysis_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

func TestWhatAChartPlainlyChoseIsANote(t *testing.T) {
	for run, id := range map[string]string{
		"on-delete-update.flux": "old-pods", "keep-policy.flux": "object-left-behind", "delete-hooks.flux": "object-left-behind",
	} {
		NewWithT(t).Expect(analysis.Findings(facts.Of(recorded(t, run, 2)))).To(ConsistOf(finding(id, result.Info)), run)
	}
}

func TestTheSameIsAWarningWhereItDidNot(t *testing.T) {
	g := NewWithT(t)
	rolling := recorded(t, "on-delete-update.flux", 2)
	change(rolling, "StatefulSet/store", func(o *state.Object) { o.Workload.OnDelete = false })
	g.Expect(analysis.Findings(facts.Of(rolling))).To(ContainElement(finding("old-pods", result.Warning)))

	unkept := recorded(t, "keep-policy.flux", 2)
	for i := range unkept.Previous {
		unkept.Previous[i].Keep = false
	}
	g.Expect(analysis.Findings(facts.Of(unkept))).To(ConsistOf(finding("object-left-behind", result.Warning)))
}
