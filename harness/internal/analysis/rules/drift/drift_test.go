package drift_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const app timeline.Ref = "Deployment/app"

func step(t *testing.T, action result.Action, edits ...state.Edit) *analysistest.Builder {
	const chart = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}}"
	b := analysistest.Step(t, action, chart).Previously(chart)
	b.Edits = edits
	return b
}

func says(text string) types.GomegaMatcher {
	return ConsistOf(And(HaveField("Objects", ConsistOf(app)), HaveField("Message", ContainSubstring(text))))
}

func scale() state.Edit {
	return state.Edit{Action: result.Scale, Object: app, Fields: []string{"spec.replicas"}}
}

func TestDriftUnnoticed(t *testing.T) {
	g := NewWithT(t)
	b := step(t, result.Hold, scale())
	g.Expect(b.Findings("drift-unnoticed")).To(BeEmpty(), "the chart does not set that field")
	b.Drifted = map[timeline.Ref][]string{app: {"spec.replicas"}}
	g.Expect(b.Findings("drift-unnoticed")).To(And(says("in spec.replicas, is still in effect"), HaveEach(HaveField("Severity", result.Warning))))
	b.Edits[0].Undone = &state.Undoing{}
	g.Expect(b.Findings("drift-unnoticed")).To(BeEmpty())

	deleted := step(t, result.Redeploy, state.Edit{Action: result.Delete, Object: app})
	g.Expect(deleted.Claims(result.Failed, "").Findings("drift-unnoticed")).To(BeEmpty())
	g.Expect(deleted.Claims(result.Succeeded, "").Findings("drift-unnoticed")).To(And(says("deletion of"), HaveEach(HaveField("Severity", result.Error))))
}

func TestPatchReverted(t *testing.T) {
	g := NewWithT(t)
	b := step(t, result.Hold, scale())
	g.Expect(b.Findings("patch-reverted")).To(BeEmpty())
	b.Edits[0].Undone = &state.Undoing{Manager: "reconciler", After: 2}
	g.Expect(b.Findings("patch-reverted")).To(says("undone by reconciler"))
}

func TestAPatchThatIsNeverStored(t *testing.T) {
	g := NewWithT(t)
	b := step(t, result.Patch, state.Edit{Action: result.Patch, Object: app, Dropped: []string{"spec.paused"}})
	g.Expect(b.Findings()).To(says("No mutating webhook"))
	b.Edits[0].Webhooks = []string{"defaults.example.com"}
	g.Expect(b.Findings()).To(ConsistOf(HaveField("Evidence", ContainElement(ContainSubstring("defaults.example.com")))))
}

func TestOutOfSync(t *testing.T) {
	g := NewWithT(t)
	b := step(t, result.Upgrade).UnderArgoCD()
	g.Expect(b.Findings("out-of-sync")).To(BeEmpty())
	b.OutOfSync = []timeline.Ref{app}
	g.Expect(b.Findings("out-of-sync")).To(says("is out of sync"))

	b.Drifted = map[timeline.Ref][]string{app: {"spec.replicas"}}
	g.Expect(b.Changed(app, "spec.replicas").Findings("out-of-sync")).To(says("a mutating webhook or the API server"))
	b.Event(timeline.Event{Object: app, Verb: timeline.Changed, Manager: "scaler", Fields: []string{"spec.replicas"}})
	g.Expect(b.Findings("out-of-sync")).To(says("Manager scaler has changed spec.replicas"))
	b.Manifest[0] = apiserver.WithIssues(b.Manifest[0], []apiserver.Issue{{Passing: "It is dropped."}})
	g.Expect(b.Findings("out-of-sync")).To(says("did not store spec.replicas"))
	b.Manifest[0].Random = []string{"a", "b", "c", "d", "e", "f"}
	g.Expect(b.Findings("out-of-sync")).To(And(says("2 more another random value"), HaveEach(HaveField("Evidence", ContainElement(ContainSubstring("a, b, c, d, e and f"))))))
	b.Manifest[0].LookedUp = true
	g.Expect(b.Findings("out-of-sync")).To(says("lookup finds nothing"))
}

func TestAStandInsPodIsNotOutOfSync(t *testing.T) {
	b := step(t, result.Upgrade).UnderArgoCD()
	b.OutOfSync, b.StandIn = []timeline.Ref{"Pod/tool", app}, true
	NewWithT(t).Expect(b.Findings("out-of-sync")).To(says("is out of sync"))
}
