package run_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var fails = enginetest.Answer(engine.Outcome{Claim: result.Failed, Message: "no"}, nil)

func TestAnUnsupportedStepHasNoClaimAndHaltsNothing(t *testing.T) {
	given(t, "steps: [{install: {}}, {redeploy: {}}, {uninstall: {}}]", func(f *fixture) {
		f.run.Script.Halts = true
		f.engine.Scripts[result.Redeploy] = enginetest.Answer(engine.Outcome{Unsupported: "it has none"}, nil)
		unsupported := And(haveStatus(result.Unsupported), HaveField("Claim", BeEmpty()), HaveField("Message", "it has none"))
		f.Expect(f.steps()).To(HaveExactElements(goWell(), unsupported, goWell()))
	})
}

func TestAnUnsupportedStepIsNotWatched(t *testing.T) {
	given(t, install, func(f *fixture) {
		began := time.Now()
		f.engine.Scripts[result.Install] = enginetest.Answer(engine.Outcome{Unsupported: "it has none"}, nil)
		f.Expect(f.steps()).To(HaveExactElements(haveStatus(result.Unsupported)))
		f.Expect(time.Since(began)).To(BeNumerically("<", time.Second))
	})
	given(t, "steps: [{install: {}}, {upgrade: {values: {extra: ["+settings+"]}}}, {hold: {for: 1s}}]", func(f *fixture) {
		f.engine.Scripts[result.Upgrade] = enginetest.Answer(engine.Outcome{Unsupported: "it has none"}, nil)
		f.Expect(f.steps()[2]).To(And(end("", result.Healthy), HaveField("Rendered", ConsistOf(timeline.Ref("Deployment/web")))))
	})
}

func TestASkippedStepIsNotRendered(t *testing.T) {
	given(t, "steps: [{install: {}}, {upgrade: {values: {extra: ["+clusterRole+"]}}}]", func(f *fixture) {
		f.run.Script.Skip(1, "not today")
		f.Expect(f.run.Prerender(f.ctx)).To(Succeed())
		f.Expect(f.run.Footprint).To(BeZero())
	})
}

func TestASkippedStepNeverReachesTheEngine(t *testing.T) {
	given(t, "steps: [{install: {}}, {test: {}}, {uninstall: {}}]", func(f *fixture) {
		f.run.Script.Skip(1, "not today")
		f.Expect(f.steps()).To(HaveExactElements(goWell(), And(haveStatus(result.Skipped), HaveField("Message", "not today")), goWell()))
		f.Expect(f.engine.Calls()).To(HaveExactElements("install app", "uninstall app"))
	})
}

func TestWhatHaltsARun(t *testing.T) {
	const sound = "steps: [{install: {}}, {redeploy: {}}, {test: {}}, {uninstall: {}}]"
	for name, c := range map[string]struct {
		scenario string
		halts    bool
		failing  result.Action
		last     result.Status
	}{
		"a failure, though the release is healthy": {sound, true, result.Redeploy, result.Skipped},
		"a success, if the release is not":         {"patience: 2s, steps: [{install: {values: {" + lacksSecret + "}}}, {uninstall: {}}]", true, "", result.Skipped},
		"no failed test":                           {sound, true, result.Test, result.Judged},
		"no failure, unless the script says so":    {sound, false, result.Redeploy, result.Judged},
	} {
		t.Run(name, func(t *testing.T) {
			given(t, c.scenario, func(f *fixture) {
				f.run.Script.Halts, f.run.EngineID, f.engine.Scripts[c.failing] = c.halts, engine.ParseID("helm4+nowait"), fails
				steps := f.steps()
				f.Expect(steps[0].Claim).To(Equal(result.Succeeded))
				f.Expect(steps[len(steps)-1]).To(haveStatus(c.last))
			})
		})
	}
}

func TestAPrerequisiteThatIsNotHealthyIsAnErrorOfARunThatHalts(t *testing.T) {
	const scenario = "patience: 2s, steps: [{apply: {chart: app, values: {" + lacksSecret + "}}}, {install: {}}]"
	given(t, scenario, func(f *fixture) {
		f.run.Script.Halts = true
		f.Expect(f.failure()).To(MatchError(ContainSubstring("absent")))
		f.Expect(f.engine.Calls()).To(BeEmpty())
	})
	given(t, scenario, func(f *fixture) {
		f.Expect(f.steps()).To(HaveExactElements(end("", result.Unhealthy), haveStatus(result.Judged)))
	})
	given(t, "steps: [{apply: {manifests: ["+settings+"]}}, {install: {}}]", func(f *fixture) {
		f.run.Script.Halts = true
		f.Expect(f.steps()).To(HaveExactElements(end("", result.Healthy), goWell()))
	})
}

func TestARecheckLooksAgainAtAHealthyRelease(t *testing.T) {
	const apart = 30 * time.Second
	recheck := func(values string, test func(*fixture)) {
		given(t, "steps: [{install: {values: {"+values+"}}}]", func(f *fixture) {
			f.run.Rechecks = map[int]time.Duration{0: apart}
			test(f)
		})
	}
	recheck("", func(f *fixture) {
		f.Expect(f.steps()[0].Recheck).To(And(HaveField("After", apart.Seconds()), HaveField("Reality", result.Healthy)))
	})
	recheck("", func(f *fixture) {
		f.putAfter(apart, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {annotations: {kubetest/ready-after: ConfigMap/go}}}}}")
		f.Expect(f.steps()[0].Recheck).To(HaveField("Reality", result.Unhealthy))
	})
	recheck(hookNeedsLater, func(f *fixture) {
		f.Expect(f.steps()[0]).To(And(HaveField("Reality", result.Unhealthy), HaveField("Recheck", BeNil())))
	})
}

func TestTheObjectsThatAreAskedForAreReadAtTheEndOfTheirStep(t *testing.T) {
	given(t, "steps: [{install: {values: {extra: ["+settings+"]}}}, {uninstall: {}}]", func(f *fixture) {
		asked := []timeline.Ref{"ConfigMap/set*", "ConfigMap/settings", "ServiceAccount/default", "Gadget/unserved"}
		f.run.Inspect = map[int][]timeline.Ref{0: asked, 1: asked[:1]}
		f.steps()
		f.Expect(f.run.Steps[0].Inspected).To(ConsistOf(HaveField("Ref", asked[1]), HaveField("Ref", asked[2])))
		f.Expect(f.run.Steps[1].Inspected).To(BeEmpty())
	})
}

func TestDeploymentsOfOneNameInTwoNamespacesDoNotStandForEachOther(t *testing.T) {
	const own, twin = timeline.Ref("Deployment/web"), timeline.Ref("Deployment/other/web")
	for broken, annotations := range map[timeline.Ref]string{own: "annotations", twin: "twinAnnotations"} {
		given(t, "steps: [{install: {values: {web: {twinIn: other, "+annotations+": {kubetest/ready-after: ConfigMap/go}}}}}]", func(f *fixture) {
			f.run.EngineID = engine.ParseID("helm4+nowait")
			step := f.steps()[0]
			f.Expect(step).To(And(end(result.Succeeded, result.Unhealthy), HaveField("Rendered", ConsistOf(own, twin))))
			f.Expect(step.Findings).To(ContainElement(And(HaveField("ID", "false-success"), HaveField("Objects", ConsistOf(broken)))))
			f.Expect(step.Timeline.Has(own, timeline.Ready)).To(Equal(broken != own))
			f.Expect(step.Timeline.Has(twin, timeline.Ready)).To(Equal(broken != twin))
		})
	}
	given(t, "steps: [{install: {values: {web: {twinIn: other}}}}, {delete: {object: "+string(twin)+"}}]", func(f *fixture) {
		f.Expect(f.steps()[1].Present).To(And(ContainElement(own), Not(ContainElement(twin))))
		f.Expect(f.cluster.Get("other", "Deployment/web")).To(BeNil())
	})
}

func TestAnObjectThatIsBeingDeletedIsNeitherPresentNorRead(t *testing.T) {
	given(t, "steps: [{install: {values: {extra: ["+held+"]}}}, {upgrade: {}}]", func(f *fixture) {
		f.run.Inspect = map[int][]timeline.Ref{1: {"ConfigMap/held"}}
		f.Expect(f.steps()[1].Present).NotTo(ContainElement(timeline.Ref("ConfigMap/held")))
		f.Expect(f.run.Steps[1].Inspected).To(BeEmpty())
		f.Expect(f.run.Steps[1].Evidence.Previous.Refs()).To(ContainElement(timeline.Ref("ConfigMap/held")))
		f.Expect(f.field("ConfigMap/held", "metadata")).To(HaveKey("deletionTimestamp"))
	})
}

func TestAProgramThatCrashesSoonAfterItIsReadyIsCaughtByTheWatch(t *testing.T) {
	const watch = 15 * time.Second
	for _, c := range []struct {
		watch, crash time.Duration
		reality      result.Reality
	}{{watch, watch - 2*time.Second, result.Unhealthy}, {watch, watch + 2*time.Second, result.Healthy}, {0, watch - 2*time.Second, result.Healthy}} {
		given(t, install, func(f *fixture) {
			f.run.Script.Watch = c.watch
			f.after(c.crash, func() {
				pod := f.cluster.Names(f.run.Namespace, "Pod")[0]
				f.cluster.Put(f.run.Namespace, "{apiVersion: v1, kind: Pod, metadata: {name: "+pod+", annotations: {kubetest/fails: boom}}}")
			})
			f.Expect(f.steps()[0]).To(end(result.Succeeded, c.reality), "%+v", c)
		})
	}
}

func TestOnlyTheLastDeploymentIsWatchedAndOnlyIfItWentWell(t *testing.T) {
	for script, watched := range map[result.Action]bool{"": true, result.Upgrade: false} {
		given(t, `steps: [{install: {}}, {upgrade: {values: {web: {image: "example.invalid/web:2"}}}}]`, func(f *fixture) {
			f.run.Script.Watch, f.engine.Scripts[script] = 30*time.Second, fails
			f.steps()
			f.Expect(f.run.Steps[0].Evidence.WatchedFrom).To(BeZero())
			f.Expect(f.run.Steps[1].Evidence.WatchedFrom > 0).To(Equal(watched))
		})
	}
}

func TestAnEditHaltsNoRun(t *testing.T) {
	given(t, "steps: ["+installSettings+", "+slowDown+", {redeploy: {}}]", func(f *fixture) {
		f.run.Script.Halts = true
		f.Expect(f.steps()).To(HaveEach(haveStatus(result.Judged)))
	})
}

func TestAReleaseWithNoProgramToWatchIsNotWatched(t *testing.T) {
	given(t, "unready: [Deployment/web], "+install, func(f *fixture) {
		f.run.Script.Watch = 30 * time.Second
		f.steps()
		f.Expect(f.run.Steps[0].Evidence.WatchedFrom).To(BeZero())
	})
}

func TestCustomResourcesOfOneNameInTwoNamespacesDoNotStandForEachOther(t *testing.T) {
	const twin = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: one, namespace: other}}"
	given(t, "steps: [{install: {values: {extra: ["+crd+", "+widget+", "+twin+"]}}}]", func(f *fixture) {
		f.Expect(f.steps()[0].Present).To(ContainElements(timeline.Ref("Widget/one"), timeline.Ref("Widget/other/one")))
	})
}
