package run_test

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/result"
)

var errFault = errors.New("the test's own fault")

func TestAnEnginesFaultIsAnErrorOfItsStepAndNoClaim(t *testing.T) {
	given(t, "steps: [{install: {}}, {redeploy: {}}, {uninstall: {}}]", func(f *fixture) {
		f.engine.Scripts[result.Redeploy] = enginetest.Answer(engine.Outcome{Claim: result.Failed}, errFault)
		steps, err := f.try()
		f.Expect(err).To(MatchError(errFault))
		errored := And(haveStatus(result.Errored), HaveField("Claim", BeEmpty()), HaveField("Message", errFault.Error()))
		f.Expect(steps).To(HaveExactElements(goWell(), errored, haveStatus(result.Skipped)))
	})
}

func TestAnEngineThatIsDownStartsNoRun(t *testing.T) {
	given(t, "steps: [{install: {}}]", func(f *fixture) {
		f.engine.GoDown(errFault)
		f.Expect(f.failure()).To(MatchError(errFault))
		f.Expect(f.cluster.Get("", "Namespace/"+f.run.Namespace)).To(BeNil())
	})
}

func TestAWaitEndsSoonAfterItsEngineRestartsOrGoesDown(t *testing.T) {
	for want, mishap := range map[string]func(*enginetest.Engine){
		"restarted":      (*enginetest.Engine).Restart,
		errFault.Error(): func(e *enginetest.Engine) { e.GoDown(errFault) },
	} {
		given(t, "steps: [{install: {values: {"+neverReady+"}}}]", func(f *fixture) {
			began := time.Now()
			time.AfterFunc(7*time.Second, func() { mishap(f.engine) })
			f.Expect(f.failure()).To(MatchError(ContainSubstring(want)))
			f.Expect(time.Since(began)).To(BeNumerically("<", timeout/2))
		})
	}
}

func TestOnlyASuccessIsBelievedOfAnEngineThatRestarted(t *testing.T) {
	for claim, status := range map[result.Claim]result.Status{result.Succeeded: result.Judged, result.Failed: result.Errored, result.Stuck: result.Errored} {
		given(t, "steps: [{install: {}}]", func(f *fixture) {
			f.engine.Scripts[result.Install] = func(ctx context.Context, release *enginetest.Release, request engine.Request) (engine.Outcome, error) {
				_, err := release.Deploy(ctx, request)
				f.engine.Restart()
				return engine.Outcome{Claim: claim}, err
			}
			steps, _ := f.try()
			f.Expect(steps[0]).To(haveStatus(status), "after the claim %s", claim)
		})
	}
}

func TestAHoldShowsNothingIfTheEngineRestartedInIt(t *testing.T) {
	given(t, "steps: [{install: {}}, {hold: {for: 60s}}]", func(f *fixture) {
		time.AfterFunc(50*time.Second, f.engine.Restart)
		steps, _ := f.try()
		f.Expect(steps).To(HaveExactElements(goWell(), haveStatus(result.Errored)))
	})
}

func TestANodeThatCannotStartAContainerIsNotTheChartsFault(t *testing.T) {
	given(t, "steps: [{install: {values: {hook: {at: pre-install, annotations: {kubetest/fails: no space left on device}}}}}]", func(f *fixture) {
		f.Expect(f.failure()).To(MatchError(ContainSubstring("no space left on device")))
	})
}

func TestAnAPIServerThatFailsIsAnError(t *testing.T) {
	for _, request := range [][2]string{{"create", "namespaces"}, {"get", "clusterroles"}} {
		given(t, "steps: [{install: {values: {extra: ["+clusterRole+"]}}}]", func(f *fixture) {
			f.refuse(request[0], request[1], errFault)
			f.Expect(f.failure()).To(MatchError(ContainSubstring(errFault.Error())))
			f.Expect(f.engine.Calls()).To(BeEmpty())
		})
	}
	given(t, "patience: 10s, steps: [{install: {values: {"+lacksSecret+"}}}]", func(f *fixture) {
		time.AfterFunc(time.Second, func() { f.refuse("list", "pods", errFault) })
		f.Expect(f.failure()).To(MatchError(ContainSubstring(errFault.Error())), "no verdict stands on a recording that may be behind")
	})
}

func TestAnInterruptEndsARunAtOnceWhereverItIs(t *testing.T) {
	const after = 30 * time.Second
	for name, c := range map[string]struct{ engine, steps string }{
		"in the engine's wait":    {"helm4", "{install: {values: {" + neverReady + "}}}"},
		"in the wait for reality": {"helm4+nowait", "{install: {values: {" + neverReady + "}}}"},
		"in a hold":               {"helm4", "{install: {}}, {hold: {for: 5m}}"},
		"in a recheck":            {"helm4", "{install: {}}, {redeploy: {}}"},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, "steps: ["+c.steps+"]", func(f *fixture) {
				f.run.EngineID, f.run.Rechecks = engine.ParseID(c.engine), map[int]time.Duration{1: time.Hour}
				began := time.Now()
				time.AfterFunc(after, func() { f.interrupt(errFault) })
				steps, err := f.try()
				f.Expect(err).To(MatchError(errFault))
				f.Expect(time.Since(began)).To(BeNumerically("~", after, time.Second))
				f.Expect(steps[len(steps)-1]).To(And(haveStatus(result.Errored), HaveField("Claim", BeEmpty())))
			})
		})
	}
}

func TestAnInterruptWaitsOnlyBrieflyForAnEngineToEnd(t *testing.T) {
	for takes, waited := range map[time.Duration]time.Duration{2 * time.Second: 2 * time.Second, time.Minute: 5 * time.Second} {
		given(t, "steps: [{install: {}}]", func(f *fixture) {
			var interrupted time.Time
			f.engine.Scripts[result.Install] = func(context.Context, *enginetest.Release, engine.Request) (engine.Outcome, error) {
				interrupted = time.Now()
				f.interrupt(errFault)
				time.Sleep(takes)
				return engine.Outcome{Claim: result.Stuck}, nil
			}
			f.Expect(f.failure()).To(MatchError(errFault))
			f.Expect(time.Since(interrupted)).To(Equal(waited))
			time.Sleep(takes) // the bubble must outlast the engine
		})
	}
}
