package analysis_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestHealthyTakesAFullSettleWindow(t *testing.T) {
	g := NewWithT(t)
	e := recorded(t, "hook-secret-copy.flux", 1)
	g.Expect(analysis.Reality(facts.Of(e))).To(Equal(result.Healthy))
	e.Events = append(e.Events, timeline.Event{Seconds: e.Now - 1, Object: "Pod/app-1", Owner: "Deployment/app", Verb: timeline.Restarted})
	g.Expect(analysis.Reality(facts.Of(e))).To(BeEmpty())
	e.Now += 4.1
	g.Expect(analysis.Reality(facts.Of(e))).To(Equal(result.Healthy))
}

func TestASlowStartIsNoFalseSuccess(t *testing.T) {
	g := NewWithT(t)
	e := recorded(t, "never-ready-success.flux+legacy", 1)
	e.Patience, e.Now = 0, e.Claimed+e.Timeout-1
	g.Expect(analysis.Reality(facts.Of(e))).To(BeEmpty())
	e.Now += 2
	g.Expect(analysis.Reality(facts.Of(e))).To(Equal(result.Unhealthy))
	g.Expect(analysis.Findings(facts.Of(e))).To(ConsistOf(finding("false-success", result.Error), finding("probe-port-closed", result.Error)))
}

func TestAVanishedJobCountsByItsEnding(t *testing.T) {
	g := NewWithT(t)
	e := recorded(t, "job-named-by-revision.flux", 1)
	e.Live = slices.DeleteFunc(e.Live, func(o state.Object) bool { return o.Subject() == "Job/seed-1" })
	g.Expect(analysis.Reality(facts.Of(e))).To(Equal(result.Healthy))
	e.Events[e.Events.Index("Job/seed-1", timeline.Completed)].Verb = timeline.Failed
	g.Expect(analysis.Reality(facts.Of(e))).To(Equal(result.Unhealthy))
	g.Expect(analysis.Findings(facts.Of(e))).To(ConsistOf(finding("false-success", result.Error), finding("job-failed", result.Error)))
}
