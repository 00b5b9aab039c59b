package pods

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const exitEngines = "All. For a workload, each waits until its time-out. For a hook, each fails once the Job has used up its retries."

var outOfMemory = rules.Rule{
	ID: "out-of-memory", Severity: result.Error,
	Cause:   "The kernel kills a container because it needs more memory than it may use.",
	Engines: exitEngines,
	Fix:     "raise the container's resources.limits.memory, or configure the program to use less, such as with a smaller heap.",
	Find: func(e facts.Step) (found []rules.Finding) {
		if e.StandIn {
			return nil // neither the program nor the limit is the chart's
		}
		for _, trouble := range e.Troubles() {
			for _, exit := range trouble.FailedExits {
				if exit.OutOfMemory {
					found = append(found, explainMemory(e, trouble.Subject, exit))
				}
			}
		}
		return found
	},
}

func explainMemory(e facts.Step, subject timeline.Ref, exit facts.Symptom) rules.Finding {
	container := e.ContainerOf(subject, exit.Container)
	f := rules.About(subject).At(subject, container.Field("resources.limits.memory")).Quoting(exit.String())
	// A Job's next attempt may succeed, however long it takes.
	if live, _ := e.Live.Find(exit.Object); live.Pod == nil || !live.Pod.RunsOnce || !live.Pod.Runs() {
		f = f.Blocking()
	}
	if limit := container.Resources.Limits.Memory(); !limit.IsZero() {
		return f.Say("%s runs out of memory: its %s is killed at its memory limit of %s.", e.At(subject), container.Title(), limit)
	}
	return f.Say("%s runs out of memory: its %s is killed.", e.At(subject), container.Title()).
		Say("The chart sets no memory limit for it. Either a LimitRange gave it one, or the node ran out of memory.").
		WithFix("set resources.limits.memory to what the program needs, and make sure that the node has that much.")
}
