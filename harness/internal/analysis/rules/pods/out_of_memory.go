package pods

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// oomKilled is the container runtime's reason for such an exit.
const oomKilled = "OOMKilled"

// runtimeKilled is what runc says if the limit is too low even for runc itself.
const runtimeKilled = "OOM-killed"

const exitEngines = "All. For a workload, each waits until its time-out. For a hook, each fails once the Job has used up its retries."

func outOfMemory() rules.Rule {
	return rules.Rule{
		ID: "out-of-memory", Severity: result.Error,
		Cause:   "The kernel kills a container because it needs more memory than it may use.",
		Engines: exitEngines,
		Fix:     "raise the container's resources.limits.memory, or configure the program to use less, such as with a smaller heap.",
		Find: func(e facts.Step) []rules.Finding {
			if e.StandIn {
				return nil // neither the program nor the limit is the chart's
			}
			var found []rules.Finding
			for _, pod := range troubled(e) {
				for _, exit := range pod.failedExits() {
					if strings.HasPrefix(exit.Reason, oomKilled) || strings.HasPrefix(exit.Reason, state.StartError) && strings.Contains(exit.Message, runtimeKilled) {
						found = append(found, explainMemory(e, pod.subject, exit))
					}
				}
			}
			return found
		},
	}
}

func explainMemory(e facts.Step, subject timeline.Ref, exit timeline.Event) rules.Finding {
	owner, _ := e.Manifest.Find(subject)
	f := atContainer(e, rules.About(subject), subject, exit.Container, "resources.limits.memory").Quoting(exit.String())
	// A Job's next attempt may succeed, however long it takes.
	if pod, _ := e.Live.Find(exit.Object); pod.Pod == nil || !pod.Pod.RunsOnce || !slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool { return c.Running }) {
		f = f.Blocking()
	}
	container, _ := owner.Container(exit.Container)
	if limit := container.Resources.Limits.Memory(); !limit.IsZero() {
		return f.Say("%s runs out of memory: its %s is killed at its memory limit of %s.", e.At(subject), nameContainer(owner, exit.Container), limit)
	}
	return f.Say("%s runs out of memory: its %s is killed.", e.At(subject), nameContainer(owner, exit.Container)).
		Say("The chart sets no memory limit for it. Either a LimitRange gave it one, or the node ran out of memory.").
		WithFix("set resources.limits.memory to what the program needs, and make sure that the node has that much.")
}
