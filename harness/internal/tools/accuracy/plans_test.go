package accuracy

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// plansGate is the share that was last measured. It may only rise.
var plansGate = Share{Right: 82, All: 87}

// happened lists what a recorded step did to the ordinary objects of its release.
func happened(e facts.Evidence) map[result.Outcome][]timeline.Ref {
	by := func(verb timeline.Verb, objects manifest.Manifest) []timeline.Ref {
		return lists.Filter(lists.Filter(objects, func(o manifest.Object) bool { return !e.Order.IsHook(o) }).Refs(), func(ref timeline.Ref) bool {
			return slices.ContainsFunc(e.Events, func(event timeline.Event) bool {
				return event.Verb == verb && event.Object == ref && event.Hook == "" && (verb != timeline.Created || event.ByEngine())
			})
		})
	}
	created, deleted := by(timeline.Created, e.Manifest), by(timeline.Deleted, e.Previous)
	replaced := lists.Common(created, deleted)
	isSole := func(ref timeline.Ref) bool { return !slices.Contains(replaced, ref) }
	did := map[result.Outcome][]timeline.Ref{
		result.OutcomeCreated: lists.Filter(created, isSole), result.OutcomeDeleted: lists.Filter(deleted, isSole), result.OutcomeRestarted: by(timeline.Rolled, e.Manifest),
	}
	outcomes := map[string]result.Outcome{}
	for _, rule := range analysis.Rules() {
		outcomes[rule.ID] = rule.Outcome
	}
	for _, f := range analysis.Findings(facts.Of(e)) {
		switch outcome := outcomes[f.ID]; {
		case outcome == result.OutcomeLost:
			// Such a finding may also name the workloads that the loss affects.
			did[outcome] = append(did[outcome], lists.Filter(f.Objects, func(ref timeline.Ref) bool { return !manifest.IsWorkload(ref) })[0])
		case outcome == result.OutcomeRefused && f.Severity == result.Error && len(f.Objects) > 0:
			did[outcome] = append(did[outcome], f.Objects[0])
		}
	}
	return did
}

// disagreements lets a step that did not succeed do only a part of its plan. It gives apart the losses and refusals that the plan lacks.
func disagreements(plan *result.Plan, e facts.Evidence) (all, missed []string) {
	did := happened(e)
	for _, outcome := range []result.Outcome{result.OutcomeRefused, result.OutcomeLost, result.OutcomeCreated, result.OutcomeDeleted, result.OutcomeRestarted} {
		told := lists.Map(lists.Filter(plan.Consequences, func(c result.Consequence) bool { return c.Outcome == outcome }),
			func(c result.Consequence) timeline.Ref { return c.Object })
		for _, ref := range did[outcome] {
			if slices.Contains(told, ref) {
				continue
			}
			if all = append(all, fmt.Sprint(ref, " was ", outcome)); outcome == result.OutcomeLost || outcome == result.OutcomeRefused {
				missed = append(missed, all[len(all)-1])
			}
		}
		for _, ref := range told {
			if !slices.Contains(did[outcome], ref) && outcome != result.OutcomeLost && (e.Claim == result.Succeeded || outcome == result.OutcomeRefused) {
				all = append(all, fmt.Sprint(ref, " was not ", outcome))
			}
		}
	}
	return all, missed
}

// RECORDINGS names a folder that seatrial run --record has filled, in place of those of the real helm-controller.
// SCENARIOS names the folder of its scenarios, unless they are built in.
func TestPlansAgreeWithRecordedUpgrades(t *testing.T) {
	g, folder := NewWithT(t), os.DirFS(cmp.Or(os.Getenv("RECORDINGS"), "../../../../fixtures/recordings"))
	catalogue, err := scenariofile.Catalogue()
	if own := os.Getenv("SCENARIOS"); own != "" {
		catalogue, err = scenariofile.Load(own)
	}
	g.Expect(err).NotTo(HaveOccurred())
	names, err := fs.Glob(folder, "*.json")
	g.Expect(names, err).NotTo(BeEmpty())
	var agreed Share
	for _, name := range names {
		recorded, err := recording.Read(folder, name)
		g.Expect(err).NotTo(HaveOccurred())
		for i, step := range recorded.Steps {
			if step.Action != result.Upgrade || step.Evidence == nil {
				continue
			}
			own := lists.Filter(catalogue, func(s *scenario.Scenario) bool { return s.Name == recorded.Scenario })
			entries, err := batch.Entries(own, nil)
			g.Expect(err).NotTo(HaveOccurred())
			entry, isListed := lists.First(entries, func(e batch.Entry) bool { return e.Choice.Listed == recorded.Engine })
			g.Expect(isListed).To(BeTrue(), name)
			entry.Script.Namespace, entry.Script.Steps[i].Planned = recorded.Namespace, true
			all, missed := disagreements(cmp.Or(linted(entry).Steps[i].Plan, new(result.Plan)), *step.Evidence)
			if agreed.add(len(all) == 0); len(all) > 0 {
				t.Logf("%s, step %d (%s): %q", name, i+1, step.Evidence.Claim, all)
			}
			if len(missed) > 0 {
				t.Errorf("%s, step %d: the plan misses that %q", name, i+1, missed)
			}
		}
	}
	if t.Logf("The plan agrees with %s upgrades.", agreed); agreed.Below(plansGate) {
		t.Errorf("the gate is %s", plansGate)
	}
}
