package observe

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// condition holds the fields that the conditions of all built-in kinds have.
type condition struct {
	status, reason, message string
	since                   time.Time
}

// conditionOf is the zero value if the object has none of that type.
func conditionOf(body *unstructured.Unstructured, conditionType string) condition {
	field, _, _ := unstructured.NestedFieldNoCopy(body.Object, "status", "conditions")
	conditions, _ := field.([]any)
	for _, entry := range conditions {
		fields, _ := entry.(map[string]any)
		text := func(key string) string {
			value, _ := fields[key].(string)
			return value
		}
		if text("type") == conditionType {
			since, _ := time.Parse(time.RFC3339, text("lastTransitionTime"))
			return condition{text("status"), text("reason"), text("message"), cmp.Or(since, body.GetCreationTimestamp().Time)}
		}
	}
	return condition{}
}

// history emits what an object's own time stamps and status say.
func (r *reconstruction) history(l *listed) (err error) {
	if l.isLink() {
		return nil
	}
	object, created := l.object, l.body.GetCreationTimestamp().Time
	event := timeline.Event{Verb: timeline.Created, Manager: author(nil, l.managers)}
	if object.Pod != nil {
		event.Needs = object.Pod.Needs
	}
	r.emit(object, created, event)
	switch {
	case object.Workload != nil:
		r.workloadHistory(l)
	case object.Job != nil && object.Job.Ending != "":
		ended := conditionOf(l.body, string(batchv1.JobComplete)).since
		until := ended
		if object.Job.Ending == timeline.Failed {
			ended = conditionOf(l.body, string(batchv1.JobFailed)).since
			// An ordinary Job that has failed stays so. A hook of an earlier attempt is over.
			if until = r.Now; object.Hook != "" {
				until = ended
			}
		}
		r.emitLasting(object, ended, until, timeline.Event{Verb: object.Job.Ending, Reason: object.Job.Reason})
	case object.Pod != nil && !object.Terminating:
		if l.pod, err = kube.As[corev1.Pod](l.body); err == nil {
			r.podHistory(l)
		}
	}
	return err
}

func (r *reconstruction) workloadHistory(l *listed) {
	if !l.object.Workload.IsReady() {
		if conditionOf(l.body, "Progressing").reason == "NewReplicaSetAvailable" && !l.object.Workload.Stale {
			r.emit(l.object, r.Now, timeline.Event{Verb: timeline.Unready})
		}
		return
	}
	since := l.body.GetCreationTimestamp().Time
	for _, other := range r.all {
		if pod := other.object.Pod; pod != nil && pod.Ready && other.object.Owner == l.object.Ref {
			since = later(since, conditionOf(other.body, string(corev1.PodReady)).since)
		}
	}
	r.emit(l.object, since, timeline.Event{Verb: timeline.Ready})
}

func later(moments ...time.Time) time.Time { return slices.MaxFunc(moments, time.Time.Compare) }

func (r *reconstruction) podHistory(l *listed) {
	object, last := l.object, l.pod.CreationTimestamp.Time
	for i, status := range slices.Concat(l.pod.Status.InitContainerStatuses, l.pod.Status.ContainerStatuses) {
		last = later(last, r.containerHistory(l, object.Pod.Containers[i], status))
	}
	switch ready := conditionOf(l.body, string(corev1.PodReady)); {
	case object.Pod.Ending != "":
		r.emit(object, last, timeline.Event{Verb: object.Pod.Ending, Reason: l.pod.Status.Reason, Message: l.pod.Status.Message})
	case object.Pod.RunsOnce:
	case object.Pod.Ready:
		r.emit(object, ready.since, timeline.Event{Verb: timeline.Ready})
	case l.pod.Status.StartTime != nil && ready.since.Sub(l.pod.Status.StartTime.Time) > time.Second:
		// The condition of a pod that has never been ready dates from its start.
		r.emit(object, ready.since, timeline.Event{Verb: timeline.Unready})
	}
}

// run is one attempt of a container. Its end is nil while it runs.
type run struct {
	attempt int32
	began   time.Time
	end     *corev1.ContainerStateTerminated
}

// runsOf gives the one or two attempts that a status tells of, the earlier first.
func runsOf(status corev1.ContainerStatus) (runs []run) {
	add := func(attempt int32, end *corev1.ContainerStateTerminated) {
		// The kubelet makes up this ending for a container that never started, once its pod is deleted.
		if end == nil || end.Reason == "ContainerStatusUnknown" {
			return
		}
		began := end.StartedAt.Time
		if began.Unix() <= 0 { // it could not start
			began = end.FinishedAt.Time
		}
		runs = append(runs, run{attempt, began, end})
	}
	if status.State.Waiting != nil {
		add(status.RestartCount, status.LastTerminationState.Terminated)
		return runs
	}
	add(status.RestartCount-1, status.LastTerminationState.Terminated)
	add(status.RestartCount, status.State.Terminated)
	if running := status.State.Running; running != nil {
		runs = append(runs, run{attempt: status.RestartCount, began: running.StartedAt.Time})
	}
	return runs
}

// firstStart is when a container first ran. If the status no longer tells, its pod's start stands for that.
func firstStart(pod *corev1.Pod, runs []run) time.Time {
	if runs[0].attempt <= 0 || pod.Status.StartTime == nil {
		return runs[0].began
	}
	return pod.Status.StartTime.Time
}

// containerHistory returns when the container last ended.
func (r *reconstruction) containerHistory(l *listed, container state.Container, status corev1.ContainerStatus) (ended time.Time) {
	pod, runs := l.object, runsOf(status)
	emit := func(from, until time.Time, event timeline.Event) {
		event.Container = container.Name
		r.emitLasting(pod, from, until, event)
	}
	// All that is known of a pod that is in trouble now belongs to this step.
	until := func(at time.Time) time.Time {
		if !pod.Pod.Ready && pod.Pod.Ending != timeline.Completed && (pod.Pod.Ending == "" || !r.isEarlierHook(l)) {
			return r.Now
		}
		return at
	}
	if len(runs) > 0 {
		began := firstStart(l.pod, runs)
		emit(began, until(began), timeline.Event{Verb: timeline.Started})
	}
	for _, run := range runs {
		if run.attempt > 0 {
			emit(run.began, until(run.began), timeline.Event{Verb: timeline.Restarted})
		}
		at := r.Now
		if run.end != nil {
			at, ended = run.end.FinishedAt.Time, run.end.FinishedAt.Time
		}
		if log := r.Logs[LogSource{Namespace: l.pod.Namespace, Pod: l.pod.Name, Container: container.Name, Attempt: run.attempt}.Key()]; log != "" {
			emit(at, until(at), timeline.Event{Verb: timeline.Logged, Message: log})
		}
		if run.end != nil {
			emit(at, until(at), exitEvent(run.end.ExitCode, run.end.Reason, run.end.Message))
		}
	}
	if container.Blocked != "" {
		emit(r.Now, r.Now, timeline.Event{Verb: timeline.Waiting, Reason: container.Blocked, Message: container.Message})
	}
	return ended
}

// isEarlierHook holds for the pod of a hook that an earlier attempt ran.
func (r *reconstruction) isEarlierHook(pod *listed) bool {
	subject := cmp.Or(r.byRef[pod.object.Subject()], pod)
	return subject.object.Hook != "" && subject.body.GetCreationTimestamp().Time.Before(r.Began)
}
