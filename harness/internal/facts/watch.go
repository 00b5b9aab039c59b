package facts

import (
	"github.com/seatrial/seatrial/harness/timeline"
)

// RunningFor is the number of seconds since a pod of the release that is meant to keep running last started or became ready.
// It is false if the release has no such pod.
func (e Step) RunningFor() (seconds float64, found bool) {
	var latest float64
	for _, pod := range e.Live.LivePods() {
		if _, inChart := e.Rendered(pod.Subject()); !inChart || pod.Pod.RunsOnce || e.StaysUnready(pod.Subject()) {
			continue
		}
		found = true
		for _, start := range Having(e.HistoryOf(pod.Ref), timeline.Started, timeline.Restarted, timeline.Ready) {
			latest = max(latest, start.Seconds)
		}
	}
	return e.Now - latest, found
}

// crashWhileWatched finds the end of a container that is meant to keep running, after the release was found healthy.
func (e Step) crashWhileWatched(subject timeline.Ref) (timeline.Event, bool) {
	if e.WatchedFrom == 0 {
		return timeline.Event{}, false
	}
	for _, event := range Having(e.Events, timeline.Failed, timeline.Completed, timeline.Restarted) {
		pod, _ := e.Live.Find(event.Object)
		if event.Subject() != subject || event.Seconds <= e.WatchedFrom || pod.Pod == nil || pod.Pod.RunsOnce {
			continue
		}
		if container := pod.Pod.Container(event.Container); container.Name != "" && !container.Init {
			return event, true
		}
	}
	return timeline.Event{}, false
}
