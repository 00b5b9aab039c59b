package facts

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Settle is how many seconds a release must be well, with nothing starting or restarting, to count as healthy.
const Settle = 5

// HealthProblem is a reason why a release is not healthy now.
type HealthProblem struct {
	Object  timeline.Ref
	Problem string
	// Final marks one that waiting cannot cure.
	Final bool
}

func (a HealthProblem) String() string { return string(a.Object) + " " + a.Problem }

// Settled reports whether nothing has started, ended or restarted lately. A live release is taken as it stands.
func (e Step) Settled() bool {
	return e.Action == result.Uninstall || e.Record != nil || e.Now-e.lastDisturbance() >= Settle
}

// Healthy is for cause rules, which must not call Reality: that asks them whether anything blocks.
func (e Step) Healthy() bool { return len(e.HealthProblems()) == 0 && e.Settled() }

// OK reports whether the step is over and went well.
func (e Step) OK() bool { return e.Answered() && !e.Refused() && e.Healthy() }

// HealthProblems lists the reasons why the release is not healthy now.
func (e Step) HealthProblems() []HealthProblem {
	return slices.Clone(once(e, "health problems", e.healthProblems))
}

// PassingProblems leaves out the final ones. What has not been created is waiting for what has.
func (e Step) PassingProblems() []HealthProblem {
	return slices.DeleteFunc(e.HealthProblems(), func(p HealthProblem) bool { return p.Final })
}

func (e Step) healthProblems() []HealthProblem {
	if e.Action == result.Uninstall {
		return e.leftovers()
	}
	unrendered := e.Claim == result.Failed
	if e.Record != nil {
		unrendered = e.Refused() && !e.Record.Partial && !e.Record.Remote
	}
	if len(e.Manifest) == 0 && unrendered && e.Action == result.Install {
		return []HealthProblem{{"Release/chart", "was never rendered", true}}
	}
	var found []HealthProblem
	for _, object := range e.Manifest {
		switch {
		case e.Order.IsOrdinary(object):
			found = append(found, e.ordinaryProblems(object.Ref)...)
		case manifest.RunsToEnd(object.Ref) && e.Events.Has(object.Ref, timeline.Created):
			found = append(found, e.endingProblems(object.Ref, e.Events)...)
		}
	}
	return found
}

func (e Step) ordinaryProblems(ref timeline.Ref) []HealthProblem {
	history := e.HistoryOf(ref)
	live, exists := e.liveIndex().objects[ref]
	switch {
	case e.IsUnread(ref):
		return nil
	case e.Record != nil && !exists && ref.Kind() == "Job" && history.Has(ref, timeline.Deleted):
		return nil // nothing tells how it ended
	case live.Job != nil && live.Job.Suspended:
		return nil // someone is meant to start it
	case ref.Kind() == "Job" && history.Has(ref, timeline.Created), live.Pod != nil && live.Pod.RunsOnce:
		return e.endingProblems(ref, history)
	case !exists && history.Has(ref, timeline.Created):
		return []HealthProblem{{ref, "has been deleted", true}}
	case !exists:
		return []HealthProblem{{ref, "was never created", true}}
	case e.StaysUnready(ref):
		return nil
	case live.Workload != nil && !live.Workload.IsReady():
		return []HealthProblem{{Object: ref, Problem: fmt.Sprintf("has %d of %d pods ready", live.Workload.Ready, live.Workload.Desired)}}
	case live.Workload.IsRollingOut():
		return []HealthProblem{{Object: ref, Problem: fmt.Sprintf("has not finished its rollout: the old template still runs in %d of its pods", live.Workload.Outdated)}}
	case live.Pod != nil && !live.Pod.Ready:
		return []HealthProblem{{Object: ref, Problem: "is not ready"}}
	}
	if crash, crashed := e.crashWhileWatched(ref); crashed {
		return []HealthProblem{{ref, "was ready, and then its container " + crash.Container + " exited", true}}
	}
	for _, pod := range e.liveIndex().podsOf[ref] {
		if i := slices.IndexFunc(pod.Containers, state.Container.BacksOff); i >= 0 && manifest.IsWorkload(ref) {
			return []HealthProblem{{Object: ref, Problem: "has a container in " + pod.Containers[i].Blocked}}
		}
	}
	return nil
}

// liveIndex holds the live objects by name, and the living pods by owner.
type liveIndex struct {
	objects map[timeline.Ref]state.Object
	podsOf  map[timeline.Ref][]*state.Pod
}

func (e Step) liveIndex() liveIndex {
	return once(e, "live index", func() liveIndex {
		index := liveIndex{map[timeline.Ref]state.Object{}, map[timeline.Ref][]*state.Pod{}}
		for _, object := range slices.Backward(e.Live) {
			index.objects[object.Ref] = object
		}
		for _, pod := range e.Live.LivePods() {
			index.podsOf[pod.Owner] = append(index.podsOf[pod.Owner], pod.Pod)
		}
		return index
	})
}

func (e Step) endingProblems(ref timeline.Ref, events timeline.Timeline) []HealthProblem {
	switch Ending(events, ref) {
	case timeline.Completed:
		return nil
	case timeline.Failed:
		return []HealthProblem{{ref, "has failed", true}}
	}
	if !e.Live.Has(ref) {
		return []HealthProblem{{ref, "was deleted before it ended", true}}
	}
	return []HealthProblem{{Object: ref, Problem: "has not ended"}}
}

// leftovers lists the workloads that an uninstall should have removed and that still stand.
func (e Step) leftovers() []HealthProblem {
	var found []HealthProblem
	for _, object := range e.Ordinary() {
		if live, exists := e.Live.Find(object.Ref); exists && live.Workload != nil && !object.Keep {
			found = append(found, HealthProblem{object.Ref, "is still there", !live.Terminating})
		}
	}
	return found
}

// lastDisturbance is the latest moment at which something of the release came, went, or changed its state.
func (e Step) lastDisturbance() float64 {
	last := e.Began
	for _, event := range e.Events {
		switch event.Verb {
		case timeline.Warned, timeline.Logged, timeline.Claimed, timeline.Deleted:
		default:
			if subject := event.Subject(); (manifest.IsWorkload(subject) || manifest.RunsToEnd(subject)) && !e.StaysUnready(subject) {
				last = max(last, event.Seconds)
			}
		}
	}
	return last
}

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
	return lists.First(Having(e.Events, timeline.Failed, timeline.Completed, timeline.Restarted), func(event timeline.Event) bool {
		pod := e.liveIndex().objects[event.Object].Pod
		if event.Subject() != subject || event.Seconds <= e.WatchedFrom || pod == nil || pod.RunsOnce {
			return false
		}
		container := pod.Container(event.Container)
		return container.Name != "" && !container.Init
	})
}
