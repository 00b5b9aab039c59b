package observe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// infer gives the symptoms that an object's state implies. Events expire after an hour, and some are sent only once.
func (r *reconstruction) infer(l *listed) {
	if failure := conditionOf(l.body, "ReplicaFailure"); failure.status == "True" && !l.isLink() {
		r.stands(l, "FailedCreate", failure.message)
	}
	if budget := conditionOf(l.body, "DisruptionAllowed"); budget.reason == "SyncFailed" {
		r.stands(l, "CalculateExpectedPodCountFailed", budget.message)
	}
	switch object := l.object; {
	case l.pod != nil && object.Pod.Ending == "":
		if scheduled := conditionOf(l.body, string(corev1.PodScheduled)); scheduled.reason == corev1.PodReasonUnschedulable {
			r.stands(l, "FailedScheduling", scheduled.message)
		} else if l.pod.Spec.NodeName != "" && !hasStarted(object.Pod) {
			r.inferMounts(l)
		}
		r.inferProbes(l)
	case l.isLink():
	case object.Job != nil && object.Job.Ending == "" && !object.Job.Suspended, object.Workload != nil && !object.Workload.IsReady():
		r.inferAccount(l)
	}
}

// stands emits a condition that holds now, in its controller's own words.
func (r *reconstruction) stands(l *listed, reason, message string) {
	r.emit(l.object, r.Now, timeline.Event{Verb: timeline.Warned, Reason: reason, Message: message})
}

// imply notes a symptom that began at some moment and still holds. Its message is only for a reader.
func (r *reconstruction) imply(l *listed, since time.Time, symptom facts.Symptom, format string, args ...any) {
	symptom.Object, symptom.Owner, symptom.Hook = l.object.Ref, l.object.Owner, l.object.Hook
	symptom.Verb, symptom.Seconds = timeline.Warned, since.Sub(r.Began).Seconds()
	symptom.Message = fmt.Sprintf(format, args...) + " (inferred from the objects: there is no event)"
	r.view.Implied = append(r.view.Implied, symptom)
}

// lookFor finds an object that the pods of l need, and notes if it is known not to exist. It is nil if it was not seen.
func (r *reconstruction) lookFor(l *listed, needed timeline.Ref) *listed {
	if !r.Listed(needed.Kind(), l.namespace) {
		return nil
	}
	found := r.byRef[r.Names.Needs(manifest.IdentityOf(l.body), []timeline.Ref{needed})[0]]
	if found == nil {
		r.imply(l, r.Now, facts.Symptom{Absent: []timeline.Ref{needed}}, "%s does not exist", needed)
	}
	return found
}

func (r *reconstruction) inferAccount(l *listed) {
	account, _, _ := unstructured.NestedString(l.body.Object, "spec", "template", "spec", "serviceAccountName")
	if account != "" && account != "default" {
		r.lookFor(l, timeline.NewRef("ServiceAccount", account))
	}
}

// inferMounts leaves a claim to the scheduler, and the environment to the container's own status.
func (r *reconstruction) inferMounts(l *listed) {
	pod := manifest.Object{Ref: l.object.Ref, Body: l.body}
	for _, use := range pod.References() {
		isVolume := strings.HasPrefix(use.Field, pod.PodField("volumes"))
		if !isVolume || use.Optional || use.Unmounted || use.Ref.Kind() == "PersistentVolumeClaim" {
			continue
		}
		if source := r.lookFor(l, use.Ref); source != nil && use.NeedsKey() && !slices.Contains(source.object.Keys, use.Key) {
			absent := &facts.AbsentKey{Key: use.Key, Source: use.Ref}
			r.imply(l, r.Now, facts.Symptom{AbsentKey: absent}, "%s has no key %s", use.Ref, use.Key)
		}
	}
}

func (r *reconstruction) inferProbes(l *listed) {
	pod := manifest.Object{Ref: l.object.Ref, Body: l.body}
	for _, status := range slices.Concat(l.pod.Status.InitContainerStatuses, l.pod.Status.ContainerStatuses) {
		runs := runsOf(status)
		if len(runs) == 0 {
			continue
		}
		container, latest := pod.ContainerNamed(status.Name), runs[len(runs)-1]
		killer, gate := facts.ProbeOf(container, facts.LivenessProbe), facts.ProbeOf(container, facts.ReadinessProbe)
		if startup := facts.ProbeOf(container, facts.StartupProbe); startup.Spec != nil {
			killer = startup
			if !ptr.Deref(status.Started, false) {
				gate = startup
			}
		}
		if slices.ContainsFunc(runs, func(run run) bool { return endedByProbe(l.pod, killer.Spec, run) }) {
			r.implyFailure(l, firstStart(l.pod, runs), killer)
		}
		if gate.Spec != nil && latest.end == nil && !status.Ready {
			if due := latest.began.Add(seconds(gate.Spec.InitialDelaySeconds + gate.Spec.PeriodSeconds)); due.Before(r.Now) {
				r.implyFailure(l, due, gate)
			}
		}
	}
}

// implyFailure takes a probe for refused only if it asks another port than those that its container declares.
func (r *reconstruction) implyFailure(l *listed, since time.Time, probe facts.Probe) {
	symptom := facts.Symptom{Probe: &facts.ProbeFailure{Kind: probe.Kind, Refused: len(probe.OtherPorts()) > 0}}
	symptom.Container = probe.Container.Name
	if symptom.Probe.Refused {
		r.imply(l, since, symptom, "its %s fails, probably because port %d is closed", probe.Kind, probe.Port())
	} else {
		r.imply(l, since, symptom, "its %s fails", probe.Kind)
	}
}

// endedByProbe holds for an attempt that was told to stop just when a probe that never passed would have it killed.
func endedByProbe(pod *corev1.Pod, probe *corev1.Probe, attempt run) bool {
	if probe == nil || attempt.end == nil {
		return false
	}
	exit := state.Exit{Code: attempt.end.ExitCode, Reason: attempt.end.Reason}
	if exit.OutOfMemory() || !slices.Contains([]int32{0, state.Killed, state.Terminated}, exit.Code) {
		return false
	}
	const slack = 5
	earliest := seconds(probe.InitialDelaySeconds + (probe.FailureThreshold-1)*probe.PeriodSeconds - 1)
	latest := seconds(probe.InitialDelaySeconds + (probe.FailureThreshold+1)*max(probe.PeriodSeconds, probe.TimeoutSeconds) + slack)
	if exit.Code == state.Killed {
		latest += time.Duration(*cmp.Or(probe.TerminationGracePeriodSeconds, pod.Spec.TerminationGracePeriodSeconds, new(int64))) * time.Second
	}
	ran := attempt.end.FinishedAt.Sub(attempt.began)
	return earliest <= ran && ran <= latest
}

func seconds(count int32) time.Duration { return time.Duration(count) * time.Second }
