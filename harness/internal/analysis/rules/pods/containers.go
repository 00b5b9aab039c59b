package pods

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// podHistory is what has happened to the pod of a workload, or to all the pods of a Job.
// It rests on events, because a failed Job's pods may be gone.
type podHistory struct {
	subject timeline.Ref
	events  timeline.Timeline
}

// troubled gives a history for each workload with a pod that is unready or restarts, and for each Job or Pod of this step that has not completed.
func troubled(e facts.Step) []podHistory {
	var found []podHistory
	history := e.History()
	add := func(subject timeline.Ref, events timeline.Timeline) {
		known := slices.ContainsFunc(found, func(h podHistory) bool { return h.subject == subject })
		if !known && facts.Ending(history, subject) != timeline.Completed {
			found = append(found, podHistory{subject, events})
		}
	}
	pods := restlessPods(e)
	if !e.OK() {
		for i, event := range slices.Backward(e.Events) {
			live, _ := e.Live.Find(event.Object)
			runsOnce := manifest.RunsToEnd(event.Object) && (live.Pod == nil || live.Pod.RunsOnce)
			if event.Verb == timeline.Created && event.Owner == "" && runsOnce {
				add(event.Object, e.Events[i:].About(event.Object))
			}
		}
		pods = slices.Concat(e.UnreadyPods(), pods)
	}
	for _, pod := range pods {
		add(pod.Subject(), history.About(pod.Ref))
	}
	return found
}

// restlessPods lists those that restarted after the release was found healthy, or that keep it from settling.
func restlessPods(e facts.Step) state.Snapshot {
	since := cmp.Or(e.HealthyAt, e.Now-facts.Settle)
	if e.Record != nil && e.WatchedFrom > 0 {
		since = e.WatchedFrom
	}
	return slices.DeleteFunc(e.Live.LivePods(), func(pod state.Object) bool {
		return e.StaysUnready(pod.Subject()) || !slices.ContainsFunc(e.EventsOf(pod.Ref, timeline.Restarted), func(event timeline.Event) bool { return event.Seconds > since })
	})
}

// failedExits gives the latest exit of each container, if that was a failure.
func (h podHistory) failedExits() (exits timeline.Timeline) {
	seen := map[string]bool{}
	for _, event := range slices.Backward(facts.Having(h.events, timeline.Completed, timeline.Failed)) {
		if event.Container != "" && !seen[event.Container] && event.Verb == timeline.Failed {
			exits = append(exits, event)
		}
		seen[event.Container] = true
	}
	return exits
}

// startErrors lists what the kubelet has said against starting a container that has not started since.
// An event that names no container, such as a failed mount, stands until any container starts.
func (h podHistory) startErrors() (errors timeline.Timeline) {
	for i, event := range h.events {
		overcome := func(later timeline.Event) bool {
			return later.Verb == timeline.Started && later.Container != "" && cmp.Or(event.Container, later.Container) == later.Container
		}
		if (event.Verb == timeline.Waiting || event.Verb == timeline.Warned) && !slices.ContainsFunc(h.events[i:], overcome) {
			errors = append(errors, event)
		}
	}
	return errors
}

// nameContainer gives "container app" or "init container prepare".
func nameContainer(owner manifest.Object, name string) string {
	if pod := owner.PodSpec(); pod != nil {
		for _, container := range pod.InitContainers {
			if container.Name == name {
				return "init container " + name
			}
		}
	}
	return "container " + name
}

// atContainer points to a field of a container, or with an empty field to the container.
func atContainer(e facts.Step, f rules.Finding, ref timeline.Ref, name, field string) rules.Finding {
	owner, _ := e.Manifest.Find(ref)
	if pod := owner.PodSpec(); pod != nil {
		for _, container := range manifest.ContainersOf(ref.Kind(), pod) {
			if container.Name == name {
				return f.At(ref, strings.TrimSuffix(container.Path+"."+field, "."))
			}
		}
	}
	return f
}
