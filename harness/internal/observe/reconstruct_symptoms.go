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

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// inferred ends a warning that Kubernetes did not word.
const inferred = " (inferred from the objects: there is no event)"

// infer gives the warnings that an object's state implies. Events expire after an hour, and some are sent only once.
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

// stands emits a warning that a condition holds now.
func (r *reconstruction) stands(l *listed, reason, message string) {
	r.emit(l.object, r.Now, timeline.Event{Verb: timeline.Warned, Reason: reason, Message: message})
}

// guess emits a warning in Kubernetes's words, unless an Event about the same object has them. Its own message follows the words.
func (r *reconstruction) guess(l *listed, at time.Time, warning timeline.Event, words string) {
	said := func(event timeline.Event) bool {
		return event.Verb == timeline.Warned && (event.Object == l.object.Ref || event.Owner == l.object.Ref) &&
			event.Container == warning.Container && strings.Contains(event.Message, words)
	}
	if !slices.ContainsFunc(r.view.Events, said) {
		warning.Verb, warning.Message = timeline.Warned, words+warning.Message+inferred
		r.emitLasting(l.object, at, r.Now, warning)
	}
}

// find looks for an object that a pod of l names. It is nil if there is none, and known is false if that could not be seen.
func (r *reconstruction) find(l *listed, needed timeline.Ref) (found *listed, known bool) {
	return r.byRef[r.Names.Needs(manifest.IdentityOf(l.body), []timeline.Ref{needed})[0]], r.Listed(needed.Kind(), l.namespace)
}

func (r *reconstruction) inferAccount(l *listed) {
	account, _, _ := unstructured.NestedString(l.body.Object, "spec", "template", "spec", "serviceAccountName")
	if account == "" || account == "default" {
		return
	}
	if found, known := r.find(l, timeline.NewRef("ServiceAccount", account)); found == nil && known {
		r.guess(l, r.Now, timeline.Event{Reason: "FailedCreate"}, fmt.Sprintf("serviceaccount %q not found", account))
	}
}

func (r *reconstruction) inferMounts(l *listed) {
	volumes, _, _ := unstructured.NestedFieldNoCopy(l.body.Object, "spec", "volumes")
	mounts := manifest.Object{Body: &unstructured.Unstructured{Object: map[string]any{"kind": "Pod", "spec": map[string]any{"volumes": volumes}}}}
	for _, needed := range manifest.Needs(&corev1.PodSpec{Volumes: l.pod.Spec.Volumes}) {
		source, known := r.find(l, needed)
		if !known || needed.Kind() == "PersistentVolumeClaim" { // the scheduler speaks for a claim
			continue
		}
		kind, failed := strings.ToLower(needed.Kind()), timeline.Event{Reason: "FailedMount"}
		if source == nil {
			r.guess(l, r.Now, failed, fmt.Sprintf("%s %q not found", kind, needed.Name()))
			continue
		}
		for _, key := range mounts.NeededKeys(needed) {
			if !slices.Contains(source.object.Keys, key) {
				r.guess(l, r.Now, failed, fmt.Sprintf("references non-existent %s key: %s", strings.TrimSuffix(kind, "map"), key))
			}
		}
	}
}

// inferProbes can tell that a probe fails. It takes one for refused only if it asks another port than those that its container declares.
func (r *reconstruction) inferProbes(l *listed) {
	specs := slices.Concat(l.pod.Spec.InitContainers, l.pod.Spec.Containers)
	for _, status := range slices.Concat(l.pod.Status.InitContainerStatuses, l.pod.Status.ContainerStatuses) {
		at, runs := slices.IndexFunc(specs, func(c corev1.Container) bool { return c.Name == status.Name }), runsOf(status)
		if at < 0 || len(runs) == 0 {
			continue
		}
		spec, latest := specs[at], runs[len(runs)-1]
		failed := func(at time.Time, name string, probe *corev1.Probe) {
			warning := timeline.Event{Reason: "Unhealthy", Container: status.Name}
			if asksUndeclaredPort(spec, probe) {
				warning.Message = ", probably with connection refused"
			}
			r.guess(l, at, warning, name+" probe failed")
		}
		killer, name := spec.StartupProbe, "Startup"
		if killer == nil {
			killer, name = spec.LivenessProbe, "Liveness"
		}
		if slices.ContainsFunc(runs, func(run run) bool { return endedByProbe(l.pod, killer, run) }) {
			failed(firstStart(l.pod, runs), name, killer)
		}
		probe, name := spec.ReadinessProbe, "Readiness"
		if spec.StartupProbe != nil && !ptr.Deref(status.Started, false) {
			probe, name = spec.StartupProbe, "Startup"
		}
		if probe != nil && latest.end == nil && !status.Ready {
			if due := latest.began.Add(seconds(probe.InitialDelaySeconds + probe.PeriodSeconds)); due.Before(r.Now) {
				failed(due, name, probe)
			}
		}
	}
}

func asksUndeclaredPort(container corev1.Container, probe *corev1.Probe) bool {
	var asked int32
	switch {
	case probe.HTTPGet != nil:
		asked = probe.HTTPGet.Port.IntVal
	case probe.TCPSocket != nil:
		asked = probe.TCPSocket.Port.IntVal
	}
	return asked != 0 && len(container.Ports) > 0 && !slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.ContainerPort == asked })
}

// endedByProbe holds for an attempt that was told to stop just when a probe that never passed would have it killed.
func endedByProbe(pod *corev1.Pod, probe *corev1.Probe, attempt run) bool {
	const sigkill, sigterm, slack = 137, 143, 5
	if probe == nil || attempt.end == nil || attempt.end.Reason == "OOMKilled" || !slices.Contains([]int32{0, sigkill, sigterm}, attempt.end.ExitCode) {
		return false
	}
	earliest := seconds(probe.InitialDelaySeconds + (probe.FailureThreshold-1)*probe.PeriodSeconds - 1)
	latest := seconds(probe.InitialDelaySeconds + (probe.FailureThreshold+1)*max(probe.PeriodSeconds, probe.TimeoutSeconds) + slack)
	if attempt.end.ExitCode == sigkill {
		latest += time.Duration(*cmp.Or(probe.TerminationGracePeriodSeconds, pod.Spec.TerminationGracePeriodSeconds, new(int64))) * time.Second
	}
	ran := attempt.end.FinishedAt.Sub(attempt.began)
	return earliest <= ran && ran <= latest
}

func seconds(count int32) time.Duration { return time.Duration(count) * time.Second }
