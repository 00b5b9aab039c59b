package run_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestEveryActionOfAnEngineCanSucceed(t *testing.T) {
	given(t, `steps: [{install: {}}, {upgrade: {values: {web: {image: "example.invalid/web:2"}}}}, {redeploy: {}}, {rollback: {}}, {test: {}}, {uninstall: {}}]`, func(f *fixture) {
		steps := f.steps()
		f.Expect(steps).To(HaveEach(goWell()))
		f.Expect(f.engine.Calls()).To(HaveExactElements("install app", "upgrade app", "redeploy app", "rollback app", "test app", "uninstall app"))
		f.Expect(steps[0].Present).To(ContainElement(timeline.Ref("Deployment/web")))
		f.Expect(steps[0].Timeline.Has("Release/app", timeline.Claimed)).To(BeTrue())
		f.Expect(steps[1].Timeline.Has("Deployment/web", timeline.Rolled)).To(BeTrue())
		f.Expect(steps[2].Timeline.Has("Deployment/web", timeline.Rolled)).To(BeFalse(), "an event belongs to one step")
		f.Expect(steps[5].Present).To(BeEmpty())
	})
}

func TestASlowStartIsWaitedForAndToldOf(t *testing.T) {
	given(t, "steps: [{install: {values: {"+neverReady+"}}}]", func(f *fixture) {
		var told []string
		f.run.Tell = func(doing string) { told = append(told, doing) }
		f.putAfter(12*time.Second, letGo)
		f.Expect(f.steps()).To(HaveExactElements(And(goWell(), take(12*time.Second))))
		f.Expect(told).To(ContainElement(ContainSubstring("Deployment/web")))
	})
}

func TestAFailedHookFailsTheStep(t *testing.T) {
	given(t, "steps: [{install: {values: {hook: {at: pre-install, annotations: {kubetest/fails: boom}}}}}]", func(f *fixture) {
		f.Expect(f.steps()).To(HaveExactElements(And(
			end(result.Failed, result.Unhealthy), find("job-failed"), HaveField("StuckBy", BeEmpty()), HaveField("Message", ContainSubstring("BackoffLimitExceeded")),
		)))
	})
}

func TestAnUpgradeThatDoesNotRenderLeavesTheReleaseAsItStood(t *testing.T) {
	given(t, "steps: [{install: {}}, {upgrade: {values: {refuse: never}}}]", func(f *fixture) {
		f.Expect(f.steps()[1]).To(And(end(result.Failed, result.Healthy), HaveField("Rendered", ConsistOf(timeline.Ref("Deployment/web")))))
	})
}

func TestAnUninstalledReleaseIsNotExpectedToStand(t *testing.T) {
	given(t, "steps: [{install: {}}, {uninstall: {}}, {hold: {for: 1s}}]", func(f *fixture) {
		f.Expect(f.steps()[2]).To(And(end("", result.Healthy), HaveField("Rendered", BeEmpty())))
	})
}

func TestAReleaseStillStandsAfterAFailedUninstall(t *testing.T) {
	given(t, "steps: [{install: {}}, {uninstall: {}}, {hold: {for: 1s}}]", func(f *fixture) {
		f.engine.Scripts[result.Uninstall] = enginetest.Answer(engine.Outcome{Claim: result.Failed, Message: "no"}, nil)
		steps := f.steps()
		f.Expect(steps[1]).To(end(result.Failed, result.Unhealthy))
		f.Expect(steps[2].Rendered).To(ConsistOf(timeline.Ref("Deployment/web")))
	})
}

func TestRealityIsJudgedApartFromTheClaim(t *testing.T) {
	given(t, "steps: [{install: {values: {"+neverReady+"}}}]", func(f *fixture) {
		f.run.EngineID = engine.ParseID("helm4+nowait")
		f.Expect(f.steps()).To(HaveExactElements(And(end(result.Succeeded, result.Unhealthy), find("false-success"), take(0))))
	})
	given(t, "steps: [{install: {values: {"+neverReady+"}}}]", func(f *fixture) {
		f.run.EngineID = engine.ParseID("helm4+nowait")
		f.putAfter(timeout/2, letGo)
		f.Expect(f.steps()).To(HaveExactElements(And(goWell(), take(0))))
	})
}

func TestHowAStuckStepIsEnded(t *testing.T) {
	const proof, blocked = "{install: {values: {" + hookNeedsLater + "}}}", "{install: {values: {" + lacksSecret + "}}}"
	waitsOut := func(f *fixture) { f.engine.WaitsOut = true }
	for name, c := range map[string]struct {
		scenario string
		arrange  func(*fixture)
		by       result.StuckBy
		after    time.Duration
	}{
		"by proof":                                 {"steps: [" + proof + "]", nil, result.Proved, 0},
		"by patience":                              {"patience: 10s, steps: [" + blocked + "]", nil, result.NoProgress, 10 * time.Second},
		"by the time-out, with no patience":        {"steps: [" + blocked + "]", nil, result.Timeout, timeout},
		"by the time-out, for a patient run":       {"patience: 10s, steps: [" + proof + "]", func(f *fixture) { f.run.Patient = true }, result.Timeout, timeout},
		"with no proof on the user's cluster":      {"steps: [" + proof + "]", func(f *fixture) { f.run.Cluster.Existing = true }, result.Timeout, timeout},
		"early, though a step follows":             {"steps: [" + proof + ", {uninstall: {}}]", nil, result.Proved, 0},
		"late, if the engine could not then go on": {"steps: [" + proof + ", {uninstall: {}}]", waitsOut, result.Timeout, timeout},
		"early on that engine, at the last step":   {"steps: [" + proof + "]", waitsOut, result.Proved, 0},
		"late on that engine, if the wait would keep one of the owner's workers": {
			"patience: 10s, steps: [" + blocked + "]", func(f *fixture) { f.engine.WaitsOut, f.engine.AtOnce = true, 2 }, result.Timeout, timeout,
		},
		"early on that engine, if the run halts": {
			"steps: [" + proof + ", {uninstall: {}}]", func(f *fixture) { f.engine.WaitsOut, f.run.Script.Halts = true, true }, result.Proved, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, c.scenario, func(f *fixture) {
				if c.arrange != nil {
					c.arrange(f)
				}
				f.Expect(f.steps()[0]).To(And(beStuckBy(c.by), take(c.after), HaveField("Findings", Not(BeEmpty()))))
			})
		})
	}
}

func TestTheLikelyCauseOffersPatienceOnlyWhereThatWouldEndTheStep(t *testing.T) {
	for atOnce, offered := range map[int]bool{0: true, 2: false} {
		given(t, "steps: [{install: {values: {"+lacksSecret+"}}}]", func(f *fixture) {
			var warnings []string
			f.engine.WaitsOut, f.engine.AtOnce = true, atOnce
			f.run.Warn = func(text string) { warnings = append(warnings, text) }
			f.steps()
			f.Expect(warnings).To(ConsistOf(ContainSubstring("Likely cause: needs-missing-object")))
			f.Expect(strings.Contains(warnings[0], "--patience")).To(Equal(offered))
		})
	}
}

// cleansUpAtItsEnd deploys, and removes all that it made if that is cut short, as Argo CD removes a hook.
func cleansUpAtItsEnd(timeIsUp bool) enginetest.Script {
	return func(ctx context.Context, release *enginetest.Release, request engine.Request) (engine.Outcome, error) {
		outcome, err := release.Deploy(ctx, request)
		if timeIsUp {
			request.TimeIsUp()
		}
		request.Action = result.Uninstall
		_, removeErr := release.Deploy(context.WithoutCancel(ctx), request)
		return outcome, errors.Join(err, removeErr)
	}
}

func TestAStepIsJudgedWithoutWhatEndingItDid(t *testing.T) {
	for ground, patience := range map[result.StuckBy]string{result.NoProgress: "patience: 5s, ", result.Timeout: ""} {
		given(t, patience+"steps: [{install: {values: {"+lacksSecret+"}}}]", func(f *fixture) {
			f.engine.Scripts[result.Install] = cleansUpAtItsEnd(ground == result.Timeout)
			f.Expect(f.steps()[0]).To(And(beStuckBy(ground), HaveField("Present", ContainElement(timeline.Ref("Deployment/web")))))
			f.Expect(f.cluster.Get(f.run.Namespace, "Deployment/web")).To(BeNil())
		})
	}
}

func TestAnEngineThatAnswersAsItIsEndedIsNotStuck(t *testing.T) {
	given(t, "steps: [{install: {values: {"+hookNeedsLater+"}}}]", func(f *fixture) {
		f.engine.Scripts[result.Install] = func(ctx context.Context, release *enginetest.Release, request engine.Request) (engine.Outcome, error) {
			_, err := release.Deploy(ctx, request)
			return engine.Outcome{Claim: result.Failed}, err
		}
		f.Expect(f.steps()[0]).To(And(HaveField("Claim", result.Failed), HaveField("StuckBy", BeEmpty()), take(0)))
	})
}

func TestATestIsNotCutShortOnAnEngineThatMustGoOnAfterIt(t *testing.T) {
	for waitsOut, ground := range map[bool]result.StuckBy{true: result.Timeout, false: result.NoProgress} {
		given(t, "patience: 3s, values: {hook: {at: test, secret: absent}}, steps: [{install: {}}, {test: {}}, {uninstall: {}}]", func(f *fixture) {
			f.engine.WaitsOut, f.run.Script.Halts = waitsOut, true
			f.Expect(f.steps()[1]).To(beStuckBy(ground))
		})
	}
}

func TestNothingIsProvedFromOurOwnRendering(t *testing.T) {
	given(t, "steps: [{install: {values: {"+hookNeedsLater+"}}}]", func(f *fixture) {
		f.engine.Scripts[result.Install] = func(ctx context.Context, release *enginetest.Release, request engine.Request) (engine.Outcome, error) {
			time.AfterFunc(time.Millisecond, func() { release.SetManifest(nil) })
			return release.Deploy(ctx, request)
		}
		f.Expect(f.steps()[0]).To(beStuckBy(result.Timeout))
	})
}

func TestTheEnginesLastManifestReplacesOurs(t *testing.T) {
	given(t, "steps: [{install: {values: {"+neverReady+", extra: ["+settings+"]}}}]", func(f *fixture) {
		f.putAfter(2*time.Second, letGo)
		f.engine.Scripts[result.Install] = func(ctx context.Context, release *enginetest.Release, request engine.Request) (engine.Outcome, error) {
			outcome, err := release.Deploy(ctx, request)
			theirs, parseErr := manifest.Parse(settings, "app/templates/objects.yaml")
			release.SetManifest(theirs)
			outcome.Warnings, outcome.OutOfSync = []string{"an API is deprecated"}, []manifest.Identity{manifest.IdentityOf(theirs[0].Body)}
			return outcome, errors.Join(err, parseErr)
		}
		f.Expect(f.steps()[0]).To(And(HaveField("Rendered", ConsistOf(timeline.Ref("ConfigMap/settings"))), HaveField("Message", "an API is deprecated")))
		f.Expect(f.run.Steps[0].Evidence.Unrendered.Refs()).To(ConsistOf(timeline.Ref("Deployment/web")))
		f.Expect(f.run.Steps[0].Evidence.OutOfSync).To(ConsistOf(timeline.Ref("ConfigMap/settings")))
	})
}

func TestACRDThatWasAppliedEarlierIsInForce(t *testing.T) {
	given(t, "steps: [{apply: {manifests: ["+crd+"]}}, {install: {values: {extra: ["+widget+"]}}}]", func(f *fixture) {
		f.Expect(f.steps()[1]).To(end(result.Succeeded, result.Healthy))
		f.Expect(f.run.Steps[1].Evidence.UntouchedCRDs).To(ConsistOf(HaveField("Defines().Kind", "Widget")))
	})
}

func TestAResourceWithNoCRDIsNoted(t *testing.T) {
	given(t, "steps: [{install: {values: {extra: ["+widget+"]}}}]", func(f *fixture) {
		f.Expect(f.steps()[0]).To(end(result.Failed, result.Unhealthy))
		f.Expect(f.run.Steps[0].Evidence.Unserved).To(ConsistOf(HaveField("Object", timeline.Ref("Widget/one"))))
	})
	given(t, "steps: [{install: {values: {extra: ["+crd+", "+widget+"]}}}]", func(f *fixture) {
		f.Expect(f.steps()[0]).To(end(result.Succeeded, result.Healthy))
		f.Expect(f.run.Steps[0].Evidence.Unserved).To(BeEmpty())
	})
}
