package facts

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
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
func (e Step) Troubles() []Trouble {
	return once(e, "troubles", func() (found []Trouble) {
		told := map[timeline.Ref]bool{}
		add := func(subject, object timeline.Ref, since int) {
			if !told[subject] && Ending(e.HistoryOf(subject), subject) != timeline.Completed {
				found = append(found, e.troubleOf(subject, object, since))
			}
			told[subject] = true
		}
		pods := e.RestlessPods()
		if !e.OK() {
			for i, event := range slices.Backward(e.Events) {
				if event.Verb != timeline.Created || event.Owner != "" || !manifest.RunsToEnd(event.Object) {
					continue
				}
				if live := e.liveIndex().objects[event.Object]; live.Pod == nil || live.Pod.RunsOnce {
					add(event.Object, event.Object, len(e.Earlier)+i)
				}
			}
			pods = slices.Concat(e.UnreadyPods(), pods)
		}
		for _, pod := range pods {
			add(pod.Subject(), pod.Ref, 0)
		}
		return found
	})
}

// troubleOf reads the symptoms of an object from a position in History on.
func (e Step) troubleOf(subject, object timeline.Ref, since int) Trouble {
	lastStart, lastExit := map[string]int{}, map[string]int{}
	for _, position := range e.positionsOf(object) {
		switch event := e.History()[position]; {
		case event.Container == "":
		case event.Verb == timeline.Started:
			lastStart[event.Container], lastStart[""] = position, position
		case event.Verb == timeline.Completed, event.Verb == timeline.Failed:
			lastExit[event.Container] = position
		}
	}
	trouble := Trouble{Subject: subject}
	for _, symptom := range e.SymptomsOf(object) {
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
func (e Step) UnreadyPods() state.Snapshot {
	return slices.Clone(once(e, "unready pods", func() (found state.Snapshot) {
		templates, told := map[timeline.Ref]string{}, map[timeline.Ref]bool{}
		for _, event := range slices.Backward(e.History()) {
			pod := e.liveIndex().objects[event.Object]
			subject := pod.Subject()
			// An apply is judged by what it applied, not by the release beside it.
			isBeside := e.Action == result.Apply && len(e.Forms(subject)) == 0
			if event.Verb != timeline.Created || !pod.IsLivePod() || isBeside || e.StaysUnready(subject) {
				continue
			}
			if _, known := templates[subject]; !known {
				templates[subject] = pod.Pod.Template
			}
			if !pod.Pod.Ready && !told[subject] && templates[subject] == pod.Pod.Template {
				found, told[subject] = append(found, pod), true
			}
		}
		slices.Reverse(found)
		return found
	}))
}

// RestlessPods lists those that restarted after the release was found healthy, or that keep it from settling.
func (e Step) RestlessPods() state.Snapshot {
	since := cmp.Or(e.HealthyAt, e.Now-Settle)
	if e.Record != nil && e.WatchedFrom > 0 {
		since = e.WatchedFrom
	}
	isRecent := func(event timeline.Event) bool { return event.Seconds > since }
	return slices.DeleteFunc(e.Live.LivePods(), func(pod state.Object) bool {
		return e.StaysUnready(pod.Subject()) || !slices.ContainsFunc(e.EventsOf(pod.Ref, timeline.Restarted), isRecent)
	})
}

// Unschedulable gives, for each workload or Job with a pod that has no node for want of one, the scheduler's last word on it.
func (e Step) Unschedulable() (found Symptoms) {
	for _, pod := range e.UnreadyPods() {
		said := e.SymptomsOf(pod.Ref).Where(func(symptom Symptom) bool { return symptom.Unschedulable != nil })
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

// Crashed finds a container of a long-running pod that has ended, and not because a probe had it killed.
func (e Step) Crashed(pod state.Object) (state.Container, bool) {
	return lists.First(pod.Pod.Containers, func(c state.Container) bool {
		return c.Exit != nil && !pod.Pod.RunsOnce && !c.Init && e.KilledBy(pod, c) == nil
	})
}

// PodsFailingProbes gives, for each workload, a pod that is unready or was just killed, whose probes have failed and that does not crash.
func (e Step) PodsFailingProbes() state.Snapshot {
	if e.OK() {
		return nil // a slow start
	}
	killed := slices.DeleteFunc(e.RestlessPods(), func(pod state.Object) bool {
		return !slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool { return e.KilledBy(pod, c) != nil })
	})
	failing := lists.Filter(slices.Concat(e.UnreadyPods(), killed), func(pod state.Object) bool {
		_, crashes := e.Crashed(pod)
		failures := e.ProbeSymptoms(pod.Ref)
		isWrong := slices.ContainsFunc(failures, func(s Symptom) bool { return s.Probe.WrongRequest })
		return !crashes && len(failures) > 0 && (isWrong || !e.WasCutShort(pod))
	})
	return lists.UniqueBy(failing, state.Object.Subject)
}

// ContainerOf gives a container as the chart has it. If the chart lacks it, it has only its name.
func (e Step) ContainerOf(owner timeline.Ref, name string) manifest.Container {
	rendered, _ := e.Rendered(owner)
	return rendered.ContainerNamed(name)
}
