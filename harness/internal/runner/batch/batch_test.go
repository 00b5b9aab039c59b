package batch

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/result"
)

var errFault = errors.New("the test's own fault")

func TestABatchReportsEachRunInOrderAndLeavesNothing(t *testing.T) {
	given(t, func(f *fixture) {
		report, err := f.batch.Run(f.ctx, f.entries)
		f.Expect(err).NotTo(HaveOccurred())
		f.Expect(report).To(And(HaveField("Kubernetes", kubetest.Version), HaveField("Interrupted", false)))
		f.Expect(report.Runs).To(HaveExactElements(
			And(HaveField("Scenario", "a"), HaveField("Engine", "helm3"), HaveField("EngineVersion", enginetest.Version), pass()),
			And(HaveField("Scenario", "a"), HaveField("Engine", "helm4"), pass()),
			And(HaveField("Scenario", "b"), HaveField("Rerun", ContainSubstring("--engines=helm4")), miss("claim")),
		))
		f.Expect(f.env.calls).To(And(ContainElements("cluster", "build helm3", "build helm4", "provide"), Not(ContainElement(BeElementOf("pull", "admission", "keep")))))
		f.Expect(f.told.counts).To(Equal([][2]int{{1, 3}, {2, 3}, {3, 3}}))
		f.Expect(f.told.doing).To(HaveKey("a on helm3"))
		f.Expect(f.leftBehind()).To(BeEmpty())
	}, onHelms+passes, onHelm4+misses)
}

func TestExpectationsAreHeldToLiveObjectsAndToASecondLook(t *testing.T) {
	given(t, func(f *fixture) {
		f.Expect(f.runs()).To(HaveExactElements(pass(), miss("assert"), miss("durable")))
	},
		onHelm4+"steps: [{install: {}, expect: {durable: {apart: 3s}, assert: [{object: Deployment/web, that: object.spec.replicas == 1}]}}]",
		onHelm4+"steps: [{install: {}, expect: {assert: [{object: Deployment/web, that: object.spec.replicas == 2}]}}]",
		onHelm4+"steps: [{install: {}, expect: {durable: {holds: false}}}]")
}

func TestHowAWaitEndedIsNotExpectedWhereNoProofCanEndIt(t *testing.T) {
	const proved = onHelm4 + "steps: [{install: {values: {password: hunter2-hunter2, hook: {at: pre-install, secret: db}}}, expect: {claim: stuck, stuckBy: proved}}]"
	for _, c := range []struct {
		patient, existing bool
		by                result.StuckBy
	}{{false, false, result.Proved}, {true, false, result.Timeout}, {false, true, result.Timeout}} {
		given(t, func(f *fixture) {
			f.batch.Options, f.env.cluster.Existing = Options{Patient: c.patient, Timeout: 7 * time.Second}, c.existing
			f.Expect(f.runs()).To(HaveExactElements(And(pass(), HaveField("Steps", HaveExactElements(And(HaveField("StuckBy", c.by), HaveField("Seconds", BeNumerically("<", 8))))))))
		}, proved)
	}
}

func TestNoClusterStartsForEntriesThatAreOnlyReported(t *testing.T) {
	given(t, func(f *fixture) {
		f.unexpected()
		f.entries[0].Skipped, f.entries[1].Refusal = "not today", &trial.Refusal{Finding: result.Finding{ID: "render-error"}}
		runs := f.runs()
		f.Expect(runs[0]).To(And(HaveField("Skipped", "not today"), Not(pass())))
		f.Expect(runs[1].Steps[0].Findings).To(ConsistOf(HaveField("ID", "render-error")))
		f.Expect(f.env.calls).To(BeEmpty())
	}, onHelms+passes)
}

func TestASetUpThatFailsGivesAnErrorAndNoReport(t *testing.T) {
	for _, call := range []string{"cluster", "build helm4", "build flux", "provide", "pull", "held"} {
		given(t, func(f *fixture) {
			f.batch.PrePull, f.env.errs[call] = true, errFault
			f.Expect(f.refusal()).To(MatchError(errFault), call)
		}, "engines: [helm4, flux], "+passes)
	}
}

func TestAnEngineThatCannotStartEndsOnlyItsOwnRuns(t *testing.T) {
	given(t, func(f *fixture) {
		f.env.errs["engine helm4"], f.env.errs["engine argocd"] = errFault, engine.SkipError("it is not installed")
		f.Expect(f.runs()).To(HaveExactElements(pass(), HaveField("Error", errFault.Error()), And(HaveField("Skipped", "it is not installed"), HaveField("Error", ""))))
		f.Expect(f.told.counts).To(HaveLen(3))
	}, "engines: [helm3, helm4, argocd], "+passes)
}

func TestTheModelReplacesOnlyAFluxThatWasNotAskedForByName(t *testing.T) {
	const scenario = "engines: [flux+legacy], " + passes
	given(t, func(f *fixture) {
		f.Expect(f.runs()).To(ConsistOf(And(HaveField("Engine", "flux+legacy"), HaveField("EngineNote", ""))))
	}, scenario)
	given(t, func(f *fixture) {
		f.env.errs["build flux+legacy"] = images.ErrUnavailable
		f.Expect(f.runs()).To(ConsistOf(And(pass(), HaveField("Engine", "flux-model+legacy"), HaveField("EngineNote", Not(BeEmpty())))))
	}, scenario)
	given(t, func(f *fixture) {
		f.env.errs["build flux+legacy"], f.entries[0].Choice.MayUseModel = images.ErrUnavailable, false
		f.Expect(f.refusal()).To(MatchError(images.ErrUnavailable))
	}, scenario)
}

func TestNothingIsBuiltOrLoadedForTheUsersCluster(t *testing.T) {
	given(t, func(f *fixture) {
		f.env.cluster.Existing, f.env.cluster.Confined, f.batch.PrePull = true, true, true
		f.Expect(f.runs()).To(HaveExactElements(pass(), HaveField("Skipped", ContainSubstring("ClusterRole/reader"))))
		f.Expect(f.env.calls).To(ConsistOf("cluster", "engine helm3", "engine flux"))
	}, "engines: [flux], "+passes, onHelm4+role+passes)
}

func TestAnImageThatDoesNotExistRefusesOnlyItsOwnRuns(t *testing.T) {
	const typo = "example.invalid/wbe:1"
	scenarios := []string{onHelm4 + passes, onHelm4 + `values: {web: {image: "` + typo + `"}}, ` + passes}
	given(t, func(f *fixture) {
		f.unexpected()
		f.env.missing = map[string]error{typo: images.ErrNoSuchImage}
		runs := f.runs()
		f.Expect(runs[0].Steps[0].Claim).To(Equal(result.Succeeded))
		f.Expect(runs[1].Steps[0]).To(And(HaveField("Status", result.Skipped), HaveField("Findings", ConsistOf(HaveField("Message", ContainSubstring(typo))))))
		f.Expect(f.engine.Calls()).To(HaveExactElements("install app", "close app"))
	}, scenarios...)
	given(t, func(f *fixture) {
		f.unexpected()
		f.env.missing = map[string]error{typo: images.ErrNoSuchImage, webImage: errFault}
		f.Expect(f.refusal()).To(MatchError(And(ContainSubstring(typo), ContainSubstring(webImage))), "any other refusal is the surroundings'")
	}, scenarios...)
}

func TestPodsAreChangedOnlyForAStandInOrAnImageThatWouldBePulledAgain(t *testing.T) {
	const always = "values: {web: {pullPolicy: Always}}, "
	for _, c := range []struct {
		setting       string
		held, covered bool
	}{{"standIn: true, ", true, true}, {always, true, true}, {always, false, false}, {"", true, false}} {
		given(t, func(f *fixture) {
			if !c.held {
				f.env.missing = map[string]error{webImage: errFault}
			}
			covering := make(chan []string, 1)
			time.AfterFunc(3*time.Second, func() { covering <- f.cluster.Names("", "MutatingWebhookConfiguration") })
			f.Expect(f.runs()).To(ConsistOf(pass()))
			f.Expect(len(<-covering) > 0).To(Equal(c.covered), "%+v", c)
			f.Expect(f.cluster.Names("", "MutatingWebhookConfiguration")).To(BeEmpty())
		}, onHelm4+c.setting+passes)
	}
}

func TestAStandInLeavesOutWhatNeedsTheRealPrograms(t *testing.T) {
	const exec = "exec: {object: Deployment/web, command: [date]}"
	given(t, func(f *fixture) {
		f.batch.Options.StandIn = true
		f.Expect(f.runs()).To(ConsistOf(And(pass(), HaveField("StandIn", true), HaveField("Steps", HaveExactElements(
			HaveField("Status", result.Judged), HaveField("Status", result.Skipped), HaveField("Status", result.Skipped), HaveField("StuckBy", result.NoProgress),
		)))))
		f.Expect(f.entries[0].Script.Steps[1].Skipped).To(BeEmpty(), "other batches may share the script")
	}, onHelm4+"steps: [{install: {}, during: [{when: Deployment/web created, "+exec+"}]}, {test: {}}, {"+exec+"}, {upgrade: {values: {web: {secret: absent}}}, expect: {claim: stuck}}]")
}

// suspect is a scenario with a post-install hook, Job/setup, and pods that are ready only once an object exists.
func suspect(object string) string {
	return "patience: 3s, steps: [{install: {values: {hook: {at: post-install}, web: {annotations: {kubetest/ready-after: " + object + "}}}}}, {uninstall: {}}]"
}

func TestAControlRunSettlesASuspectedDeadlock(t *testing.T) {
	deadlock := func(severity any) OmegaMatcher {
		return ContainElement(And(HaveField("ID", "post-hook-deadlock"), HaveField("Severity", severity)))
	}
	for object, findings := range map[string]OmegaMatcher{"Job/setup": deadlock(result.Error), "ConfigMap/never": Not(deadlock(Not(BeEmpty())))} {
		given(t, func(f *fixture) {
			f.unexpected()
			runs := f.runs()
			f.Expect(runs).To(HaveLen(4), "one control run serves a group")
			f.Expect(runs[3]).To(And(HaveField("Scenario", "a"), HaveField("Engine", "helm3+nowait"), HaveField("Steps", HaveLen(1))))
			f.Expect([][]result.Finding{runs[0].Steps[0].Findings, runs[1].Steps[0].Findings}).To(HaveEach(findings))
			f.Expect(f.batch.jobs[2].run.Steps[0].Evidence.Control).To(BeEmpty(), "it says nothing of another group")
			f.Expect(f.leftBehind()).To(BeEmpty())
		}, onHelms+suspect(object), onHelm4+passes)
	}
	given(t, func(f *fixture) {
		runs := f.runs()
		f.Expect(runs).To(HaveLen(1), "a scenario lists its own engines")
		f.Expect(runs[0].Steps[0].Findings).To(deadlock(result.Warning))
	}, onHelm4+suspect("Job/setup"))
}

func TestOnlyARunThatFailedSavesArtifacts(t *testing.T) {
	for _, folder := range []string{t.TempDir(), ""} {
		given(t, func(f *fixture) {
			f.batch.Options.Artifacts = folder
			runs := f.runs()
			f.Expect(runs[0].Artifacts).To(BeEmpty())
			f.Expect(runs[1].Artifacts).To(HavePrefix(folder))
			f.Expect(filepath.Glob(filepath.Join(runs[1].Artifacts, "logs", "web-*"))).To(HaveLen(1), "logs are saved before the clean-up")
		}, onHelm4+passes, onHelm4+misses)
	}
}

func TestARunWithAnErrorIsNotRecorded(t *testing.T) {
	given(t, func(f *fixture) {
		f.batch.Options.Record, f.env.errs["engine helm4"] = f.t.TempDir(), errFault
		runs := f.runs()
		f.Expect(os.ReadDir(f.batch.Options.Record)).To(HaveLen(1))
		f.Expect(recording.Read(os.DirFS(f.batch.Options.Record), "a.helm3.json")).To(HaveField("ScenarioDigest", runs[0].ScenarioDigest))
	}, onHelms+passes)
}

func TestNoReportHoldsASecretsValue(t *testing.T) {
	const password = "hunter2-hunter2"
	given(t, func(f *fixture) {
		f.engine.Scripts[result.Redeploy] = enginetest.Answer(engine.Outcome{}, errors.New("it refused "+password))
		f.Expect(json.Marshal(f.runs())).To(And(ContainSubstring("it tried"), ContainSubstring("it refused"), Not(ContainSubstring(password))))
	}, onHelm4+"values: {password: "+password+", hook: {at: post-install, annotations: {kubetest/fails: it tried "+password+"}}}, steps: [{install: {}}, {redeploy: {}}]")
}

func TestNoOtherEngineIsReplacedByTheModel(t *testing.T) {
	given(t, func(f *fixture) {
		f.env.errs["build helm4"] = images.ErrUnavailable
		f.Expect(f.refusal()).To(MatchError(images.ErrUnavailable))
	}, onHelm4+passes)
}

func TestEachEngineIsBuiltOnce(t *testing.T) {
	given(t, func(f *fixture) {
		f.batch.Options.Repeat = 2
		f.runs()
		f.Expect(slices.DeleteFunc(f.env.calls, func(call string) bool { return call != "build helm4" })).To(HaveLen(1))
	}, onHelm4+passes)
}

func TestAnInterruptedBatchStartsNoControlRun(t *testing.T) {
	given(t, func(f *fixture) {
		f.unexpected()
		time.AfterFunc(20*time.Second, f.interrupt)
		f.Expect(f.runs()).To(HaveLen(2))
	}, onHelm4+suspect("Job/setup"), onHelm4+hangs)
}

func TestEachGroupGetsItsOwnControlRun(t *testing.T) {
	given(t, func(f *fixture) {
		f.unexpected()
		f.Expect(f.runs()[2:]).To(HaveExactElements(HaveField("Scenario", "a"), HaveField("Scenario", "b")))
	}, onHelm4+suspect("Job/setup"), onHelm4+suspect("Job/setup"))
}

func TestARefusedPullEndsOnlyTheRunsOfItsEngine(t *testing.T) {
	given(t, func(f *fixture) {
		for _, call := range []string{"build flux", "engine flux", "build argocd", "engine argocd"} {
			f.env.errs[call] = images.ErrPull
		}
		refused := HaveField("Error", images.ErrPull.Error())
		f.Expect(f.runs()).To(HaveExactElements(pass(), And(refused, HaveField("Engine", "flux")), refused))
	}, "engines: [helm4, flux, argocd], "+passes)
}

func TestOnlyAChartOfSeatrialsOwnImagesIsSkippedOnAClusterThatLacksThem(t *testing.T) {
	for _, ref := range []string{images.ActorRef, "seatrial.local/redis:v1", "seatrial.local/rabbitmq:v1"} {
		given(t, func(f *fixture) {
			f.env.cluster.Existing, f.env.errs["require "+ref] = true, engine.SkipError("no image")
			f.Expect(f.runs()).To(HaveExactElements(pass(), HaveField("Skipped", "no image")))
		}, onHelm4+passes, onHelm4+`values: {web: {image: "`+ref+`"}}, `+passes)
	}
}
