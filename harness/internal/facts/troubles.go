package facts

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Trouble is the symptoms that still stand for the pod of a workload, or for all the pods of a Job.
// It rests on events, because a failed Job's pods may be gone.
type Trouble struct {
	Subject timeline.Ref
	// FailedExits holds the latest exit of each container, if that was a failure. The latest comes first.
	FailedExits Symptoms
	// StartErrors is what has been said against starting a container that has not started since.
	// One that names no container, such as a failed mount, stands until any container starts.
	StartErrors Symptoms
}

// Troubles has one for each workload with a pod that is unready or restarts, and for each Job or Pod of this step that has not completed.
func (s Step) Troubles() []Trouble {
	return once(s, func() (found []Trouble) {
		told := map[timeline.Ref]bool{}
		add := func(subject, object timeline.Ref, since int) {
			if !told[subject] && Ending(s.HistoryOf(subject), subject) != timeline.Completed {
				found = append(found, s.troubleOf(subject, object, since))
			}
			told[subject] = true
		}
		pods := s.RestlessPods()
		if !s.OK() {
			for i, event := range slices.Backward(s.Events) {
				if event.Verb != timeline.Created || event.Owner != "" || !manifest.RunsToEnd(event.Object) {
					continue
				}
				if live, _ := s.Live.Find(event.Object); live.Pod == nil || live.Pod.RunsOnce {
					add(event.Object, event.Object, len(s.Earlier)+i)
				}
			}
			pods = slices.Concat(s.UnreadyPods(), pods)
		}
		for _, pod := range pods {
			add(pod.Subject(), pod.Ref, 0)
		}
		return found
	})
}

// troubleOf reads the symptoms of an object from a position in History on.
func (s Step) troubleOf(subject, object timeline.Ref, since int) Trouble {
	lastStart, lastExit := map[string]int{}, map[string]int{}
	for _, position := range s.positionsOf(object) {
		switch event := s.History()[position]; {
		case event.Container == "":
		case event.Verb == timeline.Started:
			lastStart[event.Container], lastStart[""] = position, position
		case event.Verb == timeline.Completed, event.Verb == timeline.Failed:
			lastExit[event.Container] = position
		}
	}
	trouble := Trouble{Subject: subject}
	for _, symptom := range s.SymptomsOf(object) {
		switch {
		case symptom.position < since:
		case symptom.Verb != timeline.Failed && symptom.position >= lastStart[symptom.Container]:
			trouble.StartErrors = append(trouble.StartErrors, symptom)
		case symptom.Verb == timeline.Failed && symptom.Container != "" && symptom.position == lastExit[symptom.Container]:
			trouble.FailedExits = append(trouble.FailedExits, symptom)
		}
	}
	slices.Reverse(trouble.FailedExits)
	return trouble
}

// UnreadyPods gives one pod of each workload or Job: the latest that is not ready, of the latest template.
// A pod of an earlier template may have a fault that has been fixed since.
func (s Step) UnreadyPods() state.Snapshot {
	type unready state.Snapshot
	return slices.Clone(state.Snapshot(once(s, func() (found unready) {
		live, templates, told := map[timeline.Ref]state.Object{}, map[timeline.Ref]string{}, map[timeline.Ref]bool{}
		for _, pod := range s.Live.LivePods() {
			live[pod.Ref] = pod
		}
		for _, event := range slices.Backward(s.History()) {
			pod, isLive := live[event.Object]
			if event.Verb != timeline.Created || !isLive || !s.isJudged(pod.Subject()) {
				continue
			}
			subject := pod.Subject()
			if _, known := templates[subject]; !known {
				templates[subject] = pod.Pod.Template
			}
			if !pod.Pod.Ready && !told[subject] && templates[subject] == pod.Pod.Template {
				found, told[subject] = append(found, pod), true
			}
		}
		slices.Reverse(found)
		return found
	})))
}

// isJudged is false for a workload that is unready by design. An apply is judged by what it applied, not by the release beside it.
func (s Step) isJudged(workload timeline.Ref) bool {
	if s.Action == result.Apply {
		if _, applied := s.Manifest.Find(workload); !applied {
			return false
		}
	}
	return !s.StaysUnready(workload)
}

// RestlessPods lists those that restarted after the release was found healthy, or that keep it from settling.
func (s Step) RestlessPods() state.Snapshot {
	since := cmp.Or(s.HealthyAt, s.Now-Settle)
	if s.Record != nil && s.WatchedFrom > 0 {
		since = s.WatchedFrom
	}
	isRecent := func(event timeline.Event) bool { return event.Seconds > since }
	return slices.DeleteFunc(s.Live.LivePods(), func(pod state.Object) bool {
		return s.StaysUnready(pod.Subject()) || !slices.ContainsFunc(s.EventsOf(pod.Ref, timeline.Restarted), isRecent)
	})
}

// Unschedulable gives, for each workload or Job with a pod that has no node for want of one, the scheduler's last word on it.
func (s Step) Unschedulable() (found Symptoms) {
	for _, pod := range s.UnreadyPods() {
		said := s.SymptomsOf(pod.Ref).Where(func(symptom Symptom) bool { return symptom.Unschedulable != nil })
		// A pod has containers to report on only once a node has taken it.
		if len(said) == 0 || len(pod.Pod.Containers) > 0 {
			continue
		}
		if last := said[len(said)-1]; last.Unschedulable.WantsMoreNodes || last.Unschedulable.WantsOtherNodes {
			last.Owner = pod.Owner
			found = append(found, last)
		}
	}
	return found
}
