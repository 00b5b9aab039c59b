package pods_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/pods"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestImagePull(t *testing.T) {
	g := NewWithT(t)
	waiting := func(reason string) []result.Finding {
		return stuck(installed(t, deployment("", "", "")).UnreadyPod(app, state.Container{Name: "app", Blocked: reason}))
	}
	g.Expect(waiting("ErrImagePull")).To(only("image-pull", "Deployment/app", "container app"))
	g.Expect(waiting("CreateContainerError")).To(only("unexplained"))
}

func TestAbsentImages(t *testing.T) {
	g := NewWithT(t)
	rendered := installed(t, deployment("", "", "")).Manifest
	finding, found := pods.AbsentImages(rendered, []string{"app:1"})
	g.Expect(found).To(BeTrue())
	g.Expect([]result.Finding{finding}).To(only("image-pull", "Deployment/app", "app:1"))
	_, found = pods.AbsentImages(rendered, []string{"app:2"})
	g.Expect(found).To(BeFalse())
}

func TestContainerCrashing(t *testing.T) {
	g := NewWithT(t)
	exiting := func(code int32) *analysistest.Builder {
		return exits(installed(t, deployment("", "", "")).UnreadyPod(app, running()), appPod, "app", 0, state.Exit{Code: code, Reason: "Error"})
	}
	g.Expect(stuck(exiting(3))).To(And(only("container-crashing", "status 3", "No log"), Not(fix("log"))))
	g.Expect(stuck(exiting(3).Logged(appPod, "app", "bad setting"))).To(And(only("container-crashing", "status 3"), fix("log")))
	g.Expect(stuck(exiting(0))).To(And(only("container-crashing", "status 0"), fix("in a Job")))
	g.Expect(stuck(installed(t, deployment("", "", "")).UnreadyPod(app, running()))).To(only("unexplained"))

	readyAgain := exiting(3).With(appPod, func(o *state.Object) { o.Pod.Ready = true }).
		Event(timeline.Event{Object: appPod, Container: "app", Verb: timeline.Restarted})
	g.Expect(readyAgain.Findings("container-crashing")).To(HaveLen(1))
	readyAgain.Now += 60
	g.Expect(readyAgain.Findings("container-crashing")).To(BeEmpty(), "it has been calm since")
}

func TestOutOfMemory(t *testing.T) {
	const limit = "resources: {limits: {memory: 24Mi}},"
	killed := state.Exit{Code: 137, Reason: "OOMKilled"}
	main := func(container string, exit state.Exit) *analysistest.Builder {
		return exits(installed(t, deployment("", "", container)).UnreadyPod(app, running()), appPod, "app", 0, exit)
	}
	job := func() *analysistest.Builder {
		b := installed(t, hookJob("pre-install", limit)).Created(hook).UnreadyPod(hook, state.Container{Name: "migrate", Running: true})
		return exits(b, hookPod, "migrate", 0, killed)
	}
	g := NewWithT(t)
	g.Expect(stuck(main(limit, killed))).To(only("out-of-memory", "container app", "24Mi"))
	g.Expect(stuck(main("", killed))).To(only("out-of-memory", "no memory limit"))
	g.Expect(stuck(main(limit, state.Exit{Code: 128, Reason: "StartError", Message: "container init was OOM-killed"}))).To(only("out-of-memory"))
	g.Expect(stuck(main(limit, state.Exit{Code: 137, Reason: "Error"}))).To(only("container-crashing"))

	standIn := main(limit, killed)
	standIn.StandIn = true
	g.Expect(standIn.Findings("out-of-memory")).To(BeEmpty())

	withInit := installed(t, deployment("", "initContainers: [{"+limit+" name: prepare}],", "")).
		UnreadyPod(app, state.Container{Name: "prepare", Init: true, Running: true})
	g.Expect(exits(withInit, appPod, "prepare", 0, killed).Findings("out-of-memory", "init-blocked")).To(only("out-of-memory", "init container prepare", "24Mi"))
	g.Expect(exits(withInit, appPod, "prepare", 0, state.Exit{}).Findings("out-of-memory")).To(BeEmpty(), "its next attempt succeeded")

	g.Expect(job().Deleted(hookPod).Ended(hook, timeline.Failed).Claims(result.Failed, "").Findings()).To(only("out-of-memory", "Job/migrate", "24Mi"))
	g.Expect(job().Ended(hook, timeline.Completed).Findings("out-of-memory")).To(BeEmpty())
}

func TestAJobThatRunsAgainAfterRunningOutOfMemoryIsNotStuck(t *testing.T) {
	b := installed(t, hookJob("pre-install", "")).Created(hook).UnreadyPod(hook, state.Container{Name: "migrate", Running: true})
	exits(b, hookPod, "migrate", 0, state.Exit{Code: 137, Reason: "OOMKilled"})
	b.Patience, b.Now = 10, b.Now+60
	b.With(hookPod, func(o *state.Object) { o.Pod.Containers[0].Restarts = 1 })
	NewWithT(t).Expect(analysis.Stuck(facts.Of(b.Evidence))).To(Equal(result.NoProgress))
	b.With(hookPod, func(o *state.Object) { o.Pod.Containers[0].Running = true })
	NewWithT(t).Expect(analysis.Stuck(facts.Of(b.Evidence))).To(BeEmpty())
}

func TestCommandNotFound(t *testing.T) {
	g := NewWithT(t)
	failing := func(container, reason, message string) []result.Finding {
		b := installed(t, deployment("", "", container)).UnreadyPod(app, running())
		return stuck(exits(b, appPod, "app", 0, state.Exit{Code: 128, Reason: reason, Message: message}))
	}
	const notInPath = `unable to start container process: exec: "sh": executable file not found in $PATH`
	g.Expect(failing("command: [sh],", "StartError", notInPath)).To(And(only("command-not-found", "the command sh "), fix("correct")))
	g.Expect(failing("args: [sh],", "StartError", notInPath)).To(only("command-not-found", "no ENTRYPOINT"))
	g.Expect(failing("", "StartError", `exec: "/app --serve": stat /app --serve: no such file or directory`)).To(fix("separate items"))
	g.Expect(failing("", "StartError", "executable file `sh` not found in $PATH")).To(only("command-not-found", "the command sh "))
	g.Expect(failing("", "Error", notInPath)).To(only("container-crashing"), "the program ran, and these are its own words")
}

func TestRunsAsRoot(t *testing.T) {
	g := NewWithT(t)
	refused := func(message string) *analysistest.Builder {
		return installed(t, deployment("", "", "")).UnreadyPod(app, state.Container{Name: "app", Blocked: "CreateContainerConfigError", Message: message})
	}
	const rootImage = "container has runAsNonRoot and image will run as root"
	g.Expect(stuck(refused(rootImage))).To(only("runs-as-root", "Deployment/app", "runAsNonRoot", "the image runs as root"))
	g.Expect(stuck(refused("container's runAsUser breaks non-root policy"))).To(only("runs-as-root", "runAsUser: 0"))
	g.Expect(stuck(refused("container has runAsNonRoot and image has non-numeric user (nobody), cannot verify user is non-root"))).
		To(And(only("runs-as-root", "nobody"), fix("numeric ID of the user nobody")))
	g.Expect(stuck(refused("failed to prepare subPath"))).To(only("unexplained"))
	g.Expect(stuck(refused(rootImage).Event(timeline.Event{Object: appPod, Container: "app", Verb: timeline.Started}))).To(only("unexplained"))
}
