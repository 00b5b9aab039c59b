package run_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const gate timeline.Ref = "Job/seatrial-interrupt"

// locking is an engine that, like Helm, leaves a pending revision when it is killed, and refuses to upgrade one.
type locking struct {
	*fixture
	locked, recovers bool
	// gateAt is the hook annotation of the gate that it met, and restored the revision that it rolled back to.
	gateAt   []string
	restored int
}

func (f *fixture) lock(on *enginetest.Engine) *locking {
	l := &locking{fixture: f}
	for _, action := range []result.Action{result.Install, result.Upgrade, result.Rollback, result.Uninstall} {
		on.Scripts[action] = l.do
	}
	return l
}

func (l *locking) do(ctx context.Context, r *enginetest.Release, request engine.Request) (engine.Outcome, error) {
	objects, err := render.New(request.Release, render.For(l.engine.Cluster.Kubernetes)).Draw(0)
	if err != nil {
		return engine.Outcome{}, err
	}
	switch hook, gated := objects.Find(gate); {
	case gated:
		l.locked, l.gateAt = !l.recovers, hook.HelmHooks
		if request.Action == result.Install {
			l.storeRevision(1, "pending-install")
		} else {
			l.storeRevision(2, "pending-upgrade")
		}
		l.cluster.Put(l.run.Namespace, "{apiVersion: batch/v1, kind: Job, metadata: {name: seatrial-interrupt}}")
		<-ctx.Done()
		l.Expect(engine.Killed(ctx)).To(BeTrue())
		return engine.Outcome{Claim: result.Stuck}, nil
	case request.Action == result.Rollback || request.Action == result.Uninstall:
		l.locked, l.restored = false, request.RollbackTo
	case l.locked:
		return engine.Outcome{Claim: result.Failed, Message: "another operation is in progress"}, nil
	case request.Action == result.Install:
		l.storeRevision(1, "deployed")
	}
	return r.Deploy(ctx, request)
}

func TestAPendingUpgradeIsRolledBackAndTriedAgain(t *testing.T) {
	given(t, `steps: [{install: {}}, {interrupt: {values: {web: {image: "example.invalid/web:2"}}}}]`, func(f *fixture) {
		helm := f.lock(f.engine)
		step := f.steps()[1]
		f.Expect(f.engine.Calls()).To(HaveExactElements("install app", "close app", "upgrade app", "close app", "upgrade app", "rollback app", "upgrade app"))
		f.Expect(helm.restored).To(Equal(1))
		f.Expect(helm.gateAt).To(ConsistOf("post-install", "post-upgrade"))
		f.Expect(step).To(And(goWell(), HaveField("Action", result.Interrupt), HaveField("Present", Not(ContainElement(gate)))))
		f.Expect(step.Findings).To(ConsistOf(And(HaveField("ID", "release-pending"), HaveField("Fix", ContainSubstring("helm rollback app 1 -n "+f.run.Namespace)))))
		f.Expect(step.Timeline.Has(gate, timeline.Created) && step.Timeline.Has("Deployment/web", timeline.Rolled)).To(BeTrue(), "it has the events of every try")
	})
}

func TestAPendingInstallIsUninstalledAndTriedAgain(t *testing.T) {
	given(t, "steps: [{interrupt: {values: {hook: {at: pre-install}}}}]", func(f *fixture) {
		helm := f.lock(f.engine)
		step := f.steps()[0]
		f.Expect(f.engine.Calls()).To(HaveExactElements("close app", "install app", "close app", "upgrade app", "uninstall app", "install app"))
		f.Expect(helm.gateAt).To(ConsistOf("pre-install", "pre-upgrade"))
		f.Expect(step).To(And(goWell(), HaveField("Action", result.Interrupt)))
		f.Expect(step.Findings).To(ConsistOf(HaveField("Fix", ContainSubstring("helm uninstall app"))))
	})
}

func TestAReleaseThatCannotBeFreedIsAnErrorFinding(t *testing.T) {
	given(t, "steps: [{install: {}}, {interrupt: {}}]", func(f *fixture) {
		f.lock(f.engine)
		f.engine.Scripts[result.Rollback] = enginetest.Answer(engine.Outcome{Claim: result.Failed, Message: "no rollback today"}, nil)
		f.Expect(f.steps()[1]).To(And(HaveField("Claim", result.Failed), HaveField("Findings", ContainElement(And(
			HaveField("ID", "release-pending"), HaveField("Severity", result.Error), HaveField("Evidence", ContainElement("no rollback today")),
		)))))
	})
}

func TestFluxsModelIsKilledAndTheControllerRecovers(t *testing.T) {
	given(t, "steps: [{install: {}}, {interrupt: {}}]", func(f *fixture) {
		f.run.EngineID = engine.ParseID("flux")
		model := f.other("flux-model")
		f.lock(model).recovers = true
		f.Expect(f.steps()[1]).To(And(goWell(), HaveField("Findings", BeEmpty())))
		f.Expect(model.Calls()).To(HaveExactElements("upgrade app", "close app"))
		f.Expect(f.engine.Calls()).To(HaveExactElements("install app", "upgrade app"))
	})
}

func TestAnUpgradeThatFailsBeforeTheKillIsNotTriedAgain(t *testing.T) {
	given(t, "steps: [{install: {}}, {interrupt: {values: {refuse: never}}}]", func(f *fixture) {
		f.Expect(f.steps()[1]).To(And(end(result.Failed, result.Healthy), Not(find("release-pending"))))
		f.Expect(f.engine.Calls()).To(HaveExactElements("install app", "close app", "upgrade app", "close app"))
	})
}

func TestAnEngineThatRunsNoHookIsNotSaidToRecover(t *testing.T) {
	given(t, "steps: [{install: {}}, {interrupt: {}}]", func(f *fixture) {
		f.engine.Scripts[result.Upgrade] = enginetest.Answer(engine.Outcome{Claim: result.Succeeded}, nil)
		f.Expect(f.steps()[1]).To(And(haveStatus(result.Unsupported), HaveField("Message", ContainSubstring("could not be killed"))))
	})
}
