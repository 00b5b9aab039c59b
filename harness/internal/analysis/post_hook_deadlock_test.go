package analysis_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

func TestADeadlockIsASuspicionUntilAControlRunDecides(t *testing.T) {
	g := NewWithT(t)
	e := recorded(t, "post-install-deadlock.flux", 1)
	e.Control = ""
	g.Expect(analysis.Findings(facts.Of(e))).To(ConsistOf(finding("post-hook-deadlock", result.Warning), finding("probe-failing", result.Warning)))
	e.Control = analysis.Corroborate(facts.Of(recorded(t, "post-install-deadlock.helm3+nowait", 1)))
	g.Expect(analysis.Findings(facts.Of(e))).To(ConsistOf(finding("post-hook-deadlock", result.Error)))
	e.Control = analysis.Corroborate(facts.Of(recorded(t, "wrong-port-beside-hook.helm3+nowait", 1)))
	g.Expect(analysis.Findings(facts.Of(e))).To(ConsistOf(finding("probe-failing", result.Error)))
}

func TestAWrongPortIsNoDeadlockEvenWithNoControlRun(t *testing.T) {
	e := recorded(t, "wrong-port-beside-hook.flux", 1)
	e.Control = ""
	NewWithT(t).Expect(analysis.Findings(facts.Of(e))).To(ConsistOf(finding("probe-port-closed", result.Error)))
}
