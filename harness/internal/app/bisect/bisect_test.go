package bisect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func releases(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("helm@3.%d.0", i))
	}
	return names
}

func claiming(claim result.Claim) result.Run {
	return result.Run{Scenario: "app", Steps: []result.Step{{Action: result.Install, Status: result.Judged, Claim: claim}}}
}

// answering gives each release the run that answer makes of its position.
func answering(names []string, answer func(position int) result.Run) Try {
	return func(_ context.Context, engines ...string) (runs []result.Run, _ error) {
		for _, name := range engines {
			run := answer(slices.Index(names, name))
			run.Engine = name
			runs = append(runs, run)
		}
		return runs, nil
	}
}

func failingFrom(first int) func(int) result.Run {
	return func(position int) result.Run {
		if position >= first {
			return claiming(result.Failed)
		}
		return claiming(result.Succeeded)
	}
}

func TestEveryChangeIsFoundInLogarithmicTries(t *testing.T) {
	g := NewWithT(t)
	for _, count := range []int{2, 3, 18} {
		names := releases(count)
		for first := 1; first < count; first++ {
			found, err := Search(t.Context(), names, answering(names, failingFrom(first)))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect([]string{found.Before.Engine, found.After.Engine}).To(Equal(names[first-1 : first+1]))
			g.Expect(found.Differences).To(Equal([]Difference{{"app", result.Install, "the result", "succeeded", "failed"}}))
			g.Expect(found.Tries).To(BeNumerically("<=", 4+5))
			g.Expect(found.ChangesAgain).To(BeFalse())
			g.Expect(found.Sentence()).To(HavePrefix("The result first changes at " + names[first]))
		}
	}
}

func TestEndsThatAgreeEndTheSearch(t *testing.T) {
	g, names := NewWithT(t), releases(9)
	found, err := Search(t.Context(), names, answering(names, failingFrom(0)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found).To(And(HaveField("Verdict", EndsAgree), HaveField("Tries", 2)))
}

func TestAResultThatDoesNotRepeatNamesNoRelease(t *testing.T) {
	g, names, failed := NewWithT(t), releases(9), false
	found, err := Search(t.Context(), names, answering(names, func(position int) result.Run {
		if position == 8 && !failed {
			failed = true
			return claiming(result.Failed)
		}
		return claiming(result.Succeeded)
	}))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Summary()).To(Equal([]string{
		"app, install: the result", "  first try:  failed", "  second try: succeeded", "The result of helm@3.8.0 does not repeat, so no release can be named.",
	}))
}

func TestASecondChangeIsMentioned(t *testing.T) {
	g, names := NewWithT(t), releases(3)
	found, err := Search(t.Context(), names, answering(names, func(position int) result.Run {
		return claiming([]result.Claim{result.Succeeded, result.Failed, result.Stuck}[position])
	}))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Summary()).To(ContainElement(HaveSuffix("bisect with --from helm@3.1.0.")))
}

func TestAFaultOfTheHarnessIsNoResult(t *testing.T) {
	g, names := NewWithT(t), releases(5)
	brokenAt := func(broken int) Try {
		return answering(names, func(position int) result.Run {
			run := failingFrom(3)(position)
			if position == broken {
				run.Error = "no space left"
			}
			return run
		})
	}
	found, err := Search(t.Context(), names, brokenAt(2))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect([]string{found.Before.Engine, found.After.Engine}).To(Equal([]string{names[1], names[3]}))
	g.Expect(found.Untested).To(Equal([]string{"helm@3.2.0: no space left"}))

	_, err = Search(t.Context(), names, brokenAt(4))
	g.Expect(err).To(MatchError("helm@3.4.0: no space left"))
	_, err = Search(t.Context(), names, func(context.Context, ...string) ([]result.Run, error) { return nil, errors.New("no cluster") })
	g.Expect(err).To(MatchError(HaveSuffix("no cluster")))
	_, err = Search(t.Context(), names, answering(names, func(int) result.Run { return result.Run{Skipped: "by the config"} }))
	g.Expect(err).To(MatchError(HaveSuffix("nothing was run")))
}

func TestDifferencesSeeWhatBecameOfObjectsAndNotWording(t *testing.T) {
	g := NewWithT(t)
	side := func(random timeline.Ref, message string, present ...timeline.Ref) []result.Run {
		run := claiming(result.Failed)
		step := &run.Steps[0]
		step.Message, step.Rendered, step.Present = message, []timeline.Ref{"Job/first", random}, slices.Concat(present, []timeline.Ref{random})
		step.Timeline = timeline.Timeline{{Object: "Job/first", Verb: timeline.Created}}
		return []result.Run{run}
	}
	kept := side("Job/x1", "failed", "Job/first")
	g.Expect(Differences(kept, side("Job/y2", "FAILED", "Job/first"))).To(BeEmpty())
	g.Expect(Differences(kept, side("Job/y2", "failed"))).To(Equal([]Difference{{"app", result.Install, "Job/first", "created, and still there", "created, then deleted"}}))

	warned := side("Job/x1", "failed", "Job/first")
	warned[0].Steps[0].Findings = []result.Finding{{ID: "job-failed", Severity: result.Error}, {ID: "hook-skipped", Severity: result.Info}}
	g.Expect(Differences(kept, warned)).To(Equal([]Difference{{"app", result.Install, "findings", "none", "job-failed"}}))
}

func TestRange(t *testing.T) {
	g, available := NewWithT(t), []string{"3.9.0", "3.10.1", "3.18.5", "4.0.0", "4.2.0"}
	g.Expect(Range{"helm@3.9.0", "helm@4.0.0+nowait"}.Releases(available)).
		To(Equal([]string{"helm@3.9.0+nowait", "helm@3.10.1+nowait", "helm@3.18.5+nowait", "helm@4.0.0+nowait"}))
	for bad, cause := range map[Range]string{
		{}: "must each name a release", {"helm3", "helm4"}: "must each name a release",
		{"helm@4.0.0", "helm@3.9.0"}: "must be an earlier release", {"helm@3.9.0", "helm@3.9.0"}: "must be an earlier release",
		{"helm@3.9.0+nowait", "helm@4.0.0+atomic"}: "the same options", {"helm@3.9.0+nwait", "helm@4.0.0"}: "nowait",
	} {
		g.Expect(bad.Check()).To(MatchError(ContainSubstring(cause)), "%v", bad)
	}
}
