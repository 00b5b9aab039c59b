package hooks_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const sidecarNeverEnds = "sidecar-never-ends"

// beside runs a Job whose container main has ended as given, while another runs.
func beside(t *testing.T, annotations, pod, other string, how timeline.Verb) *analysistest.Builder {
	b := analysistest.Step(t, result.Install, withPods("Job/migrate", annotations, pod)).Created("Job/migrate")
	return b.UnreadyPod("Job/migrate", running("main"), running(other)).Event(timeline.Event{Object: "Pod/migrate-1", Verb: how, Container: "main"})
}

func TestSidecarNeverEnds(t *testing.T) {
	const pod = "restartPolicy: Never, containers: [{name: main}, {name: proxy}]"
	for _, annotations := range []string{preInstall, ""} {
		expect(t, stuck(beside(t, annotations, pod, "proxy", timeline.Completed)).Findings()).To(reports("main has finished, but proxy kept running", "move proxy to initContainers"))
	}
	expect(t, stuck(beside(t, preInstall, pod, "proxy", timeline.Failed)).Findings(sidecarNeverEnds)).To(reports("main has failed", "the log of main"))
	expect(t, stuck(beside(t, preInstall, works, "mesh", timeline.Completed)).Findings()).To(reports("mesh", "a webhook added it"))

	deadline := beside(t, preInstall, pod, "proxy", timeline.Completed).Event(timeline.Event{Object: "Job/migrate", Verb: timeline.Failed, Reason: "DeadlineExceeded"})
	expect(t, deadline.Claims(result.Failed, "").Findings()).To(reports("activeDeadlineSeconds", "move proxy"))

	for name, b := range map[string]*analysistest.Builder{
		"the Job has ended":    beside(t, preInstall, pod, "proxy", timeline.Completed).Ended("Job/migrate", timeline.Completed),
		"the work goes on":     beside(t, preInstall, pod, "proxy", timeline.Started),
		"a native sidecar":     beside(t, preInstall, "initContainers: [{name: proxy, restartPolicy: Always}], "+works, "proxy", timeline.Completed),
		"the work is to rerun": beside(t, preInstall, strings.Replace(pod, "Never", "OnFailure", 1), "proxy", timeline.Failed),
	} {
		expect(t, stuck(b).Findings(sidecarNeverEnds)).To(BeEmpty(), name)
	}
}

func TestPatienceDoesNotEndAContainerThatMayHaveMoreWork(t *testing.T) {
	step := func(fields string) *analysistest.Builder {
		return beside(t, preInstall, "containers: [{name: main}, {name: second, "+fields+"}]", "second", timeline.Completed)
	}
	for _, fields := range []string{"ports: [{containerPort: 80}]", "image: example.com/sql-proxy", "args: [tail, -f, /log]"} {
		expect(t, patienceEnds(step(fields))).To(BeTrue(), fields)
	}
	expect(t, patienceEnds(step("args: [import]"))).To(BeFalse())
	expect(t, stuck(step("args: [import]")).Findings()).To(reports("second kept running", "if second has work of its own"))
}
