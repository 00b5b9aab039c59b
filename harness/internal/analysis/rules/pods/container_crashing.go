package pods

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func containerCrashing() rules.Rule {
	return rules.Rule{
		ID: containerCrashingID, Severity: result.Error,
		Cause:   "A container that is meant to keep running exits by itself.",
		Engines: "All. If the container is ready for a moment before it exits, any engine may report success.",
		Fix:     "fix the error in the container's log.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			told := map[timeline.Ref]bool{}
			for _, pod := range slices.Concat(e.UnreadyPods(), restlessPods(e)) {
				container, crashes := crashed(e, pod)
				if !crashes || told[pod.Subject()] {
					continue
				}
				told[pod.Subject()] = true
				f := atContainer(e, rules.About(pod.Subject()), pod.Subject(), container.Name, "").Blocking().
					Citing(e.ContainerEvents(pod.Ref, container.Name, timeline.Logged, timeline.Failed, timeline.Completed)).
					Say("%s has a container, %s, that exits with status %d.", e.At(pod.Subject()), container.Name, container.Exit.Code)
				if container.Exit.Code == 0 {
					f = f.WithFix("keep the program running in the foreground. If it is meant to end, run it in a Job or an init container.")
				}
				found = append(found, f)
			}
			return found
		},
	}
}

// crashed finds a container of a long-running pod that has ended, and not because a probe had it killed.
func crashed(e facts.Step, pod state.Object) (state.Container, bool) {
	for _, container := range pod.Pod.Containers {
		if _, killed := killedBy(e, pod, container); !pod.Pod.RunsOnce && !container.Init && container.Exit != nil && !killed {
			return container, true
		}
	}
	return state.Container{}, false
}
