package facts

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Restarts is the course of a long-running container that has ended at least once.
type Restarts struct {
	Pod       state.Object
	Container state.Container
	// LastRun is how long its latest ended attempt lasted, and Ended when that was over.
	LastRun, Ended float64
	// Span is the time from its first start to that end.
	Span float64
}

// HadLongRun holds if its last attempt was more than a moment, or if its restarts are too few to fill its life.
func (r Restarts) HadLongRun() bool {
	const moment = 10
	const firstBackOff, longestBackOff, slack, firstStart = 10, 300, 15, 45
	filled := firstStart + r.LastRun
	for attempt := range r.Container.Exit.Attempt {
		filled += r.LastRun + slack + float64(min(firstBackOff<<min(attempt, 5), longestBackOff))
	}
	return r.LastRun >= moment || r.Span > filled
}

// EndedBefore is false if its last attempt was most of its life, so that the earlier ones were only failures to start.
func (r Restarts) EndedBefore() bool { return r.Span >= 1.5*r.LastRun }

func (e Step) restartsOf(pod state.Object, container state.Container) (Restarts, bool) {
	events := e.ContainerEvents(pod.Ref, container.Name, timeline.Started, timeline.Restarted, timeline.Failed, timeline.Completed)
	slices.SortStableFunc(events, func(a, b timeline.Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	for i := len(events) - 1; i > 0 && container.Exit != nil && !container.Init && !pod.Pod.RunsOnce; i-- {
		if end := events[i]; end.Verb == timeline.Failed || end.Verb == timeline.Completed {
			return Restarts{pod, container, end.Seconds - events[i-1].Seconds, end.Seconds, end.Seconds - events[0].Seconds}, true
		}
	}
	return Restarts{}, false
}

// restartsOfRunning lists those of the containers of a live release that run now. An end that the node's restart brought about is left out.
func (e Step) restartsOfRunning() (all []Restarts) {
	if e.Record == nil {
		return nil
	}
	for _, pod := range e.Live.LivePods() {
		for _, container := range pod.Pod.Containers {
			if r, ended := e.restartsOf(pod, container); ended && container.Running && container.Exit.Reason != "Unknown" {
				all = append(all, r)
			}
		}
	}
	return all
}

const hour, day = 3600, 86400

// CrashLoops lists the containers that are ready only between two crashes: they have not yet clearly outlived their last attempt.
func (e Step) CrashLoops() []Restarts {
	return lists.Filter(e.restartsOfRunning(), func(r Restarts) bool {
		const slack, longestBackOff = 2, 600
		started, _ := lists.First(e.ContainerEvents(r.Pod.Ref, r.Container.Name, timeline.Restarted), func(event timeline.Event) bool {
			return event.Seconds >= r.Ended
		})
		running, count := e.Now-started.Seconds, r.Container.Restarts
		isHabit := count >= 3 && r.EndedBefore() && r.Span/float64(count) < day/4 && running <= 1.5*r.LastRun+slack
		return isHabit || count >= 2 && r.LastRun < longestBackOff && running <= r.LastRun+slack
	})
}

// Restarters gives, for each workload that looks well now, a container that has lately run out of memory, or ends again and again.
// One that failed only while it was starting is left out.
func (e Step) Restarters() []Restarts {
	const longRun = 60
	ailing := lists.Map(slices.Concat(e.UnreadyPods(), e.RestlessPods()), state.Object.Subject)
	found := lists.Filter(e.restartsOfRunning(), func(r Restarts) bool {
		calm, count := e.Now-r.Ended, float64(r.Container.Restarts)
		recurs := count >= 3 && r.LastRun >= longRun && r.EndedBefore() && r.Span/count < 2*day && calm < max(hour, 3*r.Span/count)
		return (recurs || r.Container.Exit.OutOfMemory() && calm < day) && !slices.Contains(ailing, r.Pod.Subject())
	})
	return lists.UniqueBy(found, func(r Restarts) timeline.Ref { return r.Pod.Subject() })
}

// Eviction is the kubelet's removal of a pod.
type Eviction struct {
	timeline.Event
	// Resource is the one that ran out: memory or ephemeral-storage. It is empty if the kubelet names another.
	Resource corev1.ResourceName
	// OwnLimit marks a pod that went beyond a limit of its own, and not beyond what its node has. Volume is set if that is an emptyDir's.
	OwnLimit bool
	Volume   string
	// Culprit is the container that the kubelet names, if it does.
	Culprit string
}

// EvictedReason is the reason in the status of an evicted pod, and in the warning about it.
const EvictedReason = "Evicted"

var (
	saysVolumeFull = lazily(`EmptyDir volume "([^"]+)" exceeds`)
	saysCulprit    = lazily(`Container (\S+) (?:was using|exceeded)`)
)

// Evictions lists those of the pods of a workload's present template, the latest last. Pods that are gone count while their warnings last.
func (e Step) Evictions(workload timeline.Ref) (found []Eviction) {
	templates := lists.Map(e.podsOf(workload).LivePods(), func(pod state.Object) string { return pod.Pod.Template })
	for _, event := range e.HistoryOf(workload) {
		pod := e.liveIndex().objects[event.Object].Pod
		isOutdated := pod != nil && len(templates) > 0 && !slices.Contains(templates, pod.Template)
		// A pod that is still there tells it by its status.
		isToldTwice := event.Verb == timeline.Warned && pod != nil && pod.Ending != ""
		if event.Reason == EvictedReason && event.Container == "" && !isOutdated && !isToldTwice {
			found = append(found, evictionOf(event))
		}
	}
	slices.SortStableFunc(found, func(a, b Eviction) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return found
}

func evictionOf(event timeline.Event) Eviction {
	eviction, message := Eviction{Event: event}, strings.ToLower(event.Message)
	eviction.OwnLimit = strings.Contains(message, "limit")
	if match := saysVolumeFull().FindStringSubmatch(event.Message); match != nil {
		eviction.Volume = match[1]
	}
	if match := saysCulprit().FindStringSubmatch(event.Message); match != nil {
		eviction.Culprit = match[1]
	}
	switch {
	case strings.Contains(message, "ephemeral"), strings.Contains(message, "diskpressure"), eviction.Volume != "":
		eviction.Resource = corev1.ResourceEphemeralStorage
	case strings.Contains(message, "memory"):
		eviction.Resource = corev1.ResourceMemory
	}
	return eviction
}

// HeldClaim is a claim that a pod cannot use while another pod has it.
type HeldClaim struct {
	Claim timeline.Ref
	// Mode is the access mode that forbids sharing it. It is empty if the program itself finds its files locked.
	Mode           corev1.PersistentVolumeAccessMode
	Waiter, Holder state.Object
	Reports        timeline.Timeline
}

var saysLocked = lazily(`(?i)\b(?:f?lock(?:ed|file)?|another (?:process|instance))\b`)

// HeldClaims has one for each workload or Job of a live release with such a pod.
func (e Step) HeldClaims() (found []HeldClaim) {
	if !e.IsInService() {
		return nil
	}
	for _, waiter := range e.UnreadyPods() {
		for _, ref := range waiter.Pod.Needs {
			holder, isShared := lists.First(e.Live, func(other state.Object) bool {
				return other.Pod != nil && other.Ref != waiter.Ref && other.Pod.Ending == "" &&
					other.Pod.Runs() && slices.Contains(other.Pod.Needs, ref)
			})
			if claim, isClaim := storedAs[corev1.PersistentVolumeClaim](e, ref, ClaimKind); isClaim && isShared {
				if held := e.contention(HeldClaim{Claim: ref, Waiter: waiter, Holder: holder}, claim); len(held.Reports) > 0 {
					found = append(found, held)
					break
				}
			}
		}
	}
	return found
}

// contention adds what shows that the two pods get in each other's way, if anything does.
func (e Step) contention(held HeldClaim, claim corev1.PersistentVolumeClaim) HeldClaim {
	waiter := held.Waiter
	saying := func(words string) timeline.Timeline {
		return e.SymptomsOf(waiter.Ref).Where(func(s Symptom) bool { return strings.Contains(s.Message, words) }).Events()
	}
	switch crashed, crashes := e.Crashed(waiter); {
	case slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod):
		held.Mode, held.Reports = corev1.ReadWriteOncePod, saying(string(corev1.ReadWriteOncePod))
	case !slices.ContainsFunc(waiter.Pod.Containers, state.Container.HasStarted):
		held.Mode, held.Reports = corev1.ReadWriteOnce, saying("Multi-Attach error for volume \""+claim.Spec.VolumeName+"\"")
	case crashes && held.Holder.Pod.Ready && held.Holder.Subject() == waiter.Subject():
		held.Reports = e.ContainerEvents(waiter.Ref, crashed.Name, timeline.Logged).Where(func(log timeline.Event) bool {
			lines := strings.Split(strings.TrimSpace(log.Message), "\n")
			return slices.ContainsFunc(lines[max(0, len(lines)-3):], saysLocked().MatchString)
		})
	}
	return held
}
