package analysis_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestACitedLogKeepsTheLineThatMatters(t *testing.T) {
	chatter := strings.Repeat("INFO loaded a module with 0 errors\n", 10)
	frames := strings.Repeat("\tat org.example.Loader.run(Loader.java:12)\n", 10)
	for want, log := range map[string]string{
		"Caused by: no table orders": chatter + "ERROR could not start\n" + frames + "Caused by: no table orders\n" + frames + "Error: exiting",
		"KeyError: 'REGION'":         chatter + "KeyError: 'REGION'\n" + chatter,
		"its last words":             chatter + chatter + "its last words",
	} {
		b := analysistest.Step(t, result.Install, "{apiVersion: batch/v1, kind: Job, metadata: {name: fill}}").Deployed()
		b.UnreadyPod("Job/fill", state.Container{Name: "main", Running: true}).Logged("Pod/fill-1", "main", log).Ended("Job/fill", timeline.Failed)
		cited := b.Findings("job-failed")[0].Evidence[0]
		NewWithT(t).Expect(cited).To(And(ContainSubstring(want), ContainSubstring("…")))
		NewWithT(t).Expect(len(cited)).To(BeNumerically("<", 360), "a terminal shows it whole")
	}
}
