package run_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	installSettings = "{install: {values: {extra: [" + settings + "]}}}"
	slowDown        = "{patch: {object: ConfigMap/settings, with: {data: {mode: slow}}}}"
)

func TestAnEditEndsWithItsWriteAndHasNoReality(t *testing.T) {
	given(t, "steps: ["+installSettings+", "+slowDown+", {scale: {object: Deployment/web, replicas: 0}}, {delete: {object: ConfigMap/settings}}]", func(f *fixture) {
		steps := f.steps()
		f.Expect(steps[1:]).To(HaveEach(And(end("", ""), take(0))))
		f.Expect(f.run.Steps[1].Evidence.Edits).To(ConsistOf(And(HaveField("Fields", ConsistOf("data.mode")), HaveField("Dropped", BeEmpty()))))
		f.Expect(f.run.Steps[1].Evidence.Drifted).To(HaveKeyWithValue(timeline.Ref("ConfigMap/settings"), ConsistOf("data.mode")))
		f.Expect(f.run.Steps[2].Evidence.Edits).To(ConsistOf(And(HaveField("Fields", ConsistOf("spec.replicas")), HaveField("Dropped", BeEmpty()))))
		f.Expect(f.field("Deployment/web", "spec", "replicas")).To(BeZero())
		f.Expect(steps[2].Timeline).NotTo(ContainElement(HaveField("Verb", timeline.Deleted)), "what followed the write belongs to the next step")
		f.Expect(steps[3].Timeline.Has("Pod/web-*", timeline.Deleted)).To(BeTrue())
		f.Expect(steps[3].Timeline.Has("ConfigMap/settings", timeline.Deleted)).To(BeTrue())
	})
}

func TestAnEditThatTheEngineUndoesIsTracedToIt(t *testing.T) {
	given(t, "steps: ["+installSettings+", "+slowDown+", {redeploy: {}}]", func(f *fixture) {
		f.steps()
		f.Expect(f.run.Steps[2].Evidence.Edits).To(ConsistOf(HaveField("Undone.Manager", "helm")))
	})
}

func TestAPatchThatComesBackChangedNamesTheWebhooks(t *testing.T) {
	given(t, "steps: ["+installSettings+", "+slowDown+"]", func(f *fixture) {
		f.cluster.Put("", `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: policy}, webhooks: [
			{name: fast.example.com, namespaceSelector: {}, objectSelector: {}, rules: [{operations: ["*"], apiGroups: [""], resources: [configmaps]}]}]}`)
		f.cluster.Mutate(func(object *unstructured.Unstructured) {
			if object.GetName() == "settings" {
				object.Object["data"] = map[string]any{"mode": "fast"}
			}
		})
		f.steps()
		f.Expect(f.run.Steps[1].Evidence.Edits).To(ConsistOf(And(
			HaveField("Fields", BeEmpty()), HaveField("Dropped", ConsistOf("data.mode")), HaveField("Webhooks", ConsistOf(HavePrefix("fast.example.com"))),
		)))
	})
}

func TestAPatchMergesAsKubectlDoes(t *testing.T) {
	given(t, `steps: [{install: {values: {extra: [`+crd+`, `+widget+`]}}}, {patch: {object: Widget/one, with: {spec: {colour: red}}}},
		{patch: {object: Deployment/web, with: {spec: {template: {spec: {containers: [{name: proxy, image: "example.invalid/proxy:1"}]}}}}}}]`, func(f *fixture) {
		f.steps()
		f.Expect(f.field("Widget/one", "spec")).To(And(HaveKey("size"), HaveKey("colour")))
		f.Expect(f.field("Deployment/web", "spec", "template", "spec", "containers")).To(HaveLen(2))
	})
}

func TestAStepThatCannotActOnItsObjectIsAnError(t *testing.T) {
	for step, want := range map[string]string{
		"{delete: {object: Deployment/wbe}}":                 "Deployment/web",
		"{delete: {object: Deployment/elsewhere/web}}":       "Deployment/web",
		"{delete: {object: Gadget/web}}":                     "Gadget/web",
		"{delete: {object: ClusterRole/reader}}":             "cluster-scoped",
		"{delete: {object: ConfigMap/held}}":                 "example.com/keep",
		"{apply: {chart: app, values: {refuse: not-today}}}": "not-today",
		"{apply: {manifests: [" + widget + "]}}":             "Widget",
		"{apply: {chart: app, release: db, values: {hook: {at: pre-install, annotations: {kubetest/fails: boom}}}}}": "BackoffLimitExceeded",
	} {
		given(t, "steps: [{install: {values: {extra: ["+held+"]}}}, "+step+"]", func(f *fixture) {
			f.cluster.Put("", clusterRole)
			steps, _ := f.try()
			f.Expect(steps).To(HaveExactElements(goWell(), And(haveStatus(result.Errored), HaveField("Message", ContainSubstring(want)))), step)
			f.Expect(f.cluster.Names("", "ClusterRole")).To(ConsistOf("reader"))
		})
	}
}

func TestARunMayEditTheClusterScopedObjectsThatItMade(t *testing.T) {
	given(t, "steps: [{install: {values: {extra: ["+clusterRole+"]}}}, {delete: {object: ClusterRole/reader}}]", func(f *fixture) {
		f.Expect(f.steps()[1].Timeline.Has("ClusterRole/reader", timeline.Deleted)).To(BeTrue())
	})
}

func TestARestartRollsThePodsAndAHoldOnlyWatches(t *testing.T) {
	given(t, "steps: [{install: {}}, {restart: {object: Deployment/web}}, {hold: {for: 17s}}]", func(f *fixture) {
		steps := f.steps()
		f.Expect(steps[1:]).To(HaveEach(end("", result.Healthy)))
		f.Expect(steps[1].Timeline.Has("Deployment/web", timeline.Rolled)).To(BeTrue())
		f.Expect(steps[2]).To(And(take(17*time.Second), HaveField("Timeline", BeEmpty())))
	})
}

func TestAnApplyWritesWhatPodsNeedFirstAndRunsNoHook(t *testing.T) {
	given(t, `steps: [{apply: {chart: app, values: {web: {secret: db}, hook: {at: post-delete}},
		manifests: [`+widget+`, `+crd+`, {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2-hunter2}}]}}, {install: {}}]`, func(f *fixture) {
		step := f.steps()[0]
		f.Expect(step).To(And(end("", result.Healthy), HaveField("Present", ContainElements(timeline.Ref("Widget/one"), timeline.Ref("Job/setup")))))
		f.Expect(step.Timeline).NotTo(ContainElement(HaveField("Verb", timeline.Waiting)))
		f.Expect(f.run.Steps[0].Evidence.Manifest).To(HaveEach(HaveField("HelmHooks", BeEmpty())))
		f.Expect(f.engine.Calls()).To(HaveExactElements("install app"))
	})
}

func TestAnApplyMayInstallAnotherReleaseInAnotherNamespace(t *testing.T) {
	given(t, "steps: [{apply: {chart: app, release: db, namespace: data, manifests: ["+settings+"]}}, {install: {}}]", func(f *fixture) {
		f.Expect(f.steps()).To(HaveExactElements(end("", result.Healthy), goWell()))
		f.Expect(f.engine.Calls()).To(HaveExactElements("install db", "install app"))
		f.Expect(f.cluster.Names("data", "ConfigMap")).To(ContainElement("settings"))
		f.Expect(f.cluster.Get("data", "Deployment/web").GetManagedFields()).To(ConsistOf(HaveField("Manager", "helm")))
	})
}

func TestAnActionDuringAStepIsTakenOnceItsEventIsSeen(t *testing.T) {
	for _, name := range []string{"helm4", "helm4+nowait"} {
		given(t, "steps: [{install: {values: {"+neverReady+"}}, during: [{when: Pod/web-* started, apply: {manifests: ["+letGo+"]}}]}]", func(f *fixture) {
			f.run.EngineID = engine.ParseID(name)
			step := f.steps()[0]
			f.Expect(step).To(goWell(), name)
			f.Expect(step.Timeline.Index("ConfigMap/go", timeline.Created)).To(BeNumerically(">", step.Timeline.Index("Pod/web-*", timeline.Started)))
		})
	}
}

func TestNothingIsProvedWhileAnActionIsStillToCome(t *testing.T) {
	for event, ground := range map[string]result.StuckBy{"Job/setup created": result.Proved, "Job/setup completed": result.Timeout} {
		given(t, "steps: [{install: {values: {"+hookNeedsLater+"}}, during: [{when: "+event+", apply: {manifests: ["+settings+"]}}]}]", func(f *fixture) {
			f.Expect(f.steps()[0]).To(beStuckBy(ground), event)
		})
	}
}

func TestAnActionDuringAStepThatFailsOrIsNeverTakenIsAnError(t *testing.T) {
	for event, want := range map[string]string{"Deployment/web created": "ConfigMap/absent", "Deployment/web deleted": "Deployment/web deleted"} {
		given(t, "steps: [{install: {}, during: [{when: "+event+", delete: {object: ConfigMap/absent}}]}]", func(f *fixture) {
			f.Expect(f.failure()).To(MatchError(ContainSubstring(want)))
		})
	}
}

func TestAFailedExecIsAMissAndTheRunGoesOn(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {restartPolicy: Always, containers: [{name: main, image: main}]}}"
	for object, want := range map[string]string{
		"Pod/bare": "kubetest runs no command in pod bare", "Deployment/web": "no running pod", "Deployment/wbe": "did you mean Deployment/web?",
	} {
		steps := "[{install: {values: {" + lacksSecret + ", extra: [" + pod + "]}}}, {exec: {object: " + object + ", command: [date]}}, {uninstall: {}}]"
		given(t, "patience: 1s, steps: "+steps, func(f *fixture) {
			miss := And(HaveField("Expected", "date to succeed in "+object), HaveField("Actual", ContainSubstring(want)))
			f.Expect(f.steps()[1:]).To(HaveExactElements(HaveField("Misses", ConsistOf(miss)), goWell()))
		})
	}
}

func TestAnExecThatFailsDuringAStepIsAMissOfThatStep(t *testing.T) {
	given(t, "steps: [{install: {}, during: [{when: Deployment/web ready, exec: {object: Deployment/web, command: [date]}}]}]", func(f *fixture) {
		f.Expect(f.steps()).To(ConsistOf(And(goWell(), HaveField("Misses", ConsistOf(HaveField("Key", "exec"))))))
	})
}

func TestAFaultInInstallingAnotherReleaseIsPassedOn(t *testing.T) {
	given(t, "steps: [{apply: {chart: app, release: db}}, {install: {}}]", func(f *fixture) {
		f.engine.Scripts[result.Install] = enginetest.Answer(engine.Outcome{}, errFault)
		f.Expect(f.failure()).To(MatchError(errFault))
	})
}

func TestAnActionThatTheAPIServerRefusesIsAnError(t *testing.T) {
	for _, step := range []string{"{restart: {object: Deployment/web}}", "{scale: {object: Deployment/web, replicas: 2}}"} {
		given(t, "steps: [{install: {}}, "+step+"]", func(f *fixture) {
			time.AfterFunc(time.Second, func() { f.refuse("patch", "deployments", errFault) })
			f.Expect(f.failure()).To(MatchError(ContainSubstring(errFault.Error())))
		})
	}
}

func TestAnAppliedObjectKeepsANamespaceOfItsOwn(t *testing.T) {
	given(t, "steps: [{apply: {namespace: data, manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: other}}]}}, {install: {}}]", func(f *fixture) {
		f.steps()
		f.Expect(f.cluster.Get("other", "ConfigMap/own")).NotTo(BeNil())
		f.Expect(f.saved()).To(HaveKey("manifest-1-apply.yaml"))
	})
}
