package apply_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func awaits(what state.Awaited) func(*state.Object) {
	return func(o *state.Object) { o.Awaits = what }
}

func TestAMissingAddressIsAnErrorOnlyIfTheEngineWaitedForIt(t *testing.T) {
	g := NewWithT(t)
	step := func(ref timeline.Ref, what state.Awaited, claim result.Claim) []result.Finding {
		return analysistest.Step(t, result.Install, "{kind: "+ref.Kind()+", metadata: {name: web}}").
			Deployed().With(ref, awaits(what)).Claims(claim, "").Findings("no-address")
	}
	g.Expect(step("Service/web", state.Address, result.Stuck)).To(ConsistOf(And(isAt(result.Error), says("is a LoadBalancer"), advises("ClusterIP"))))
	g.Expect(step("Ingress/web", state.Address, result.Succeeded)).To(ConsistOf(And(isAt(result.Warning), advises("ingress controller"))))
	g.Expect(step("Service/web", "", result.Stuck)).To(BeEmpty())
}

func TestNothingIsAwaitedWhileItIsBeingRemoved(t *testing.T) {
	g := NewWithT(t)
	step := func(action result.Action) *analysistest.Builder {
		return analysistest.Step(t, action, "{kind: Service, metadata: {name: web}}").Deployed().With("Service/web", awaits(state.Address))
	}
	g.Expect(step(result.Uninstall).Findings("no-address")).To(BeEmpty())
	g.Expect(step(result.Upgrade).With("Service/web", func(o *state.Object) { o.Terminating = true }).Findings("no-address")).To(BeEmpty())
}

func TestAnUnboundClaim(t *testing.T) {
	g := NewWithT(t)
	const claim = "PersistentVolumeClaim/data"
	step := func(annotations string, what state.Awaited) *analysistest.Builder {
		return analysistest.Step(t, result.Install, "{kind: PersistentVolumeClaim, metadata: {name: data, annotations: {"+annotations+"}}}").
			Created(claim).With(claim, awaits(what))
	}
	g.Expect(step("", state.Volume).Findings("volume-unbound")).To(ConsistOf(And(isAbout(claim), says("No pod of the chart mounts it"), advises("storage class"))))
	g.Expect(step("helm.sh/hook: pre-install", state.Volume).Findings("volume-unbound")).To(ConsistOf(And(says("pre-install hook"), advises("ordinary resource"))))
	g.Expect(step("", "").Findings("volume-unbound")).To(BeEmpty())

	used := step("helm.sh/hook: pre-install", state.Volume).Created("Job/fill").UnreadyPod("Job/fill").
		With("Pod/fill-1", func(o *state.Object) { o.Pod.Needs = []timeline.Ref{claim} })
	g.Expect(used.Findings("volume-unbound")).To(ConsistOf(advises("storage class")), "a pod uses the hook")

	waiting := step("", state.Volume)
	waiting.Patience, waiting.Now = 10, 20
	g.Expect(analysis.Stuck(facts.Of(waiting.Evidence))).To(Equal(result.NoProgress))
}

func TestACustomResourceThatIsNotReadyIsNoFaultUnderAStandIn(t *testing.T) {
	g := NewWithT(t)
	b := analysistest.Step(t, result.Install, "{apiVersion: example.com/v1, kind: Database, metadata: {name: main}}").Deployed().
		With("Database/main", func(o *state.Object) { o.Custom, o.Awaits, o.Reason = true, state.Readiness, "Ready=False" }).Claims(result.Stuck, "timed out")
	g.Expect(b.Findings("resource-not-ready", "needs-real-program")).To(ConsistOf(And(hasID("resource-not-ready"), says("Ready=False"))))
	b.StandIn = true
	g.Expect(b.Findings("resource-not-ready", "needs-real-program")).To(ConsistOf(And(hasID("needs-real-program"), isAbout("Database/main"))))
	b.Claim = result.Succeeded
	g.Expect(b.Findings("resource-not-ready", "needs-real-program")).To(BeEmpty())
}
