package pods

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func containerCrashing() rules.Rule {
	return rules.Rule{
		ID: "container-crashing", Severity: result.Error,
		Cause:   "A container that is meant to keep running exits by itself.",
		Engines: "All. One that is ready for a moment first can satisfy any engine's wait: expect durable health to catch it.",
		Fix:     "mend what its log shows.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			told := map[timeline.Ref]bool{}
			for _, pod := range slices.Concat(e.UnreadyPods(), restlessPods(e)) {
				container, crashes := crashed(e, pod)
				if !crashes || told[pod.Subject()] {
					continue
				}
				told[pod.Subject()] = true
				found = append(found, rules.About(pod.Subject()).Blocking().
					Citing(e.ContainerEvents(pod.Ref, container.Name, timeline.Logged, timeline.Failed, timeline.Completed)).
					Say("%s has a container, %s, that exits with status %d.", e.At(pod.Subject()), container.Name, container.Exit.Code))
			}
			return found
		},
	}
}

// restlessPods lists those that restarted after the release was found healthy, or that keep it from settling.
func restlessPods(e evidence.Evidence) state.Snapshot {
	since := cmp.Or(e.HealthyAt, e.Now-evidence.Settle)
	return slices.DeleteFunc(e.Live.LivePods(), func(pod state.Object) bool {
		return e.StaysUnready(pod.Subject()) || !slices.ContainsFunc(e.EventsOf(pod.Ref, timeline.Restarted), func(event timeline.Event) bool { return event.Seconds > since })
	})
}

// crashed finds a container of a long-running pod that has ended, and not because a probe had it killed.
func crashed(e evidence.Evidence, pod state.Object) (state.Container, bool) {
	for _, container := range pod.Pod.Containers {
		killed := slices.ContainsFunc(e.ProbeFailures(pod.Ref), func(failure timeline.Event) bool {
			return failure.Container == container.Name && !strings.HasPrefix(failure.Message, "Readiness")
		})
		if !pod.Pod.RunsOnce && !container.Init && container.Exit != nil && !killed {
			return container, true
		}
	}
	return state.Container{}, false
}
