package observe

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// describe fills in what is particular to the object's kind.
func describe(object *state.Object, body *unstructured.Unstructured) error {
	object.PodLabels, _, _ = unstructured.NestedStringMap(body.Object, "spec", "template", "metadata", "labels")
	switch body.GroupVersionKind().GroupKind().String() {
	case "Pod":
		return as(object, body, describePod)
	case "Job.batch":
		return as(object, body, describeJob)
	case "Deployment.apps":
		return as(object, body, describeDeployment)
	case "StatefulSet.apps":
		return as(object, body, describeStatefulSet)
	case "DaemonSet.apps":
		return as(object, body, describeDaemonSet)
	case "ReplicaSet.apps":
		return as(object, body, describeReplicaSet)
	case "Service":
		return as(object, body, describeService)
	case "Ingress.networking.k8s.io":
		return as(object, body, describeIngress)
	case "Secret", "ConfigMap":
		for _, section := range []string{"data", "binaryData"} {
			entries, _ := body.Object[section].(map[string]any)
			object.Keys = append(object.Keys, slices.Sorted(maps.Keys(entries))...)
		}
	case "PersistentVolumeClaim":
		return as(object, body, describeClaim)
	}
	if object.Custom {
		describeCustom(object, body)
	}
	return nil
}

func describeService(object *state.Object, s *corev1.Service) {
	object.Service = new(state.ServiceOf(s.Namespace, s.Spec))
	if s.Spec.Type == corev1.ServiceTypeLoadBalancer && len(s.Status.LoadBalancer.Ingress) == 0 {
		object.Awaits = state.Address
	}
}

func describeIngress(object *state.Object, ingress *networkingv1.Ingress) {
	if len(ingress.Status.LoadBalancer.Ingress) == 0 {
		object.Awaits = state.Address
	}
}

func describeClaim(object *state.Object, claim *corev1.PersistentVolumeClaim) {
	if claim.Status.Phase != corev1.ClaimBound {
		object.Awaits = state.Volume
	}
}

// describeCustom reads the conditions that kstatus does. A status of another shape says nothing.
// kstatus.Compute would not do: it also waits for observedGeneration, and does not say which condition is unmet.
func describeCustom(object *state.Object, body *unstructured.Unstructured) {
	custom, err := kstatus.GetObjectWithConditions(body.Object)
	if err != nil {
		return
	}
	for _, c := range custom.Status.Conditions {
		holds, kind := c.Status == corev1.ConditionTrue, kstatus.ConditionType(c.Type)
		if kind == "Ready" && !holds || (kind == kstatus.ConditionStalled || kind == kstatus.ConditionReconciling) && holds {
			object.Awaits, object.Reason = state.Readiness, strings.TrimSpace(c.Type+"="+string(c.Status)+" "+c.Reason)
		}
	}
}

func as[T any](object *state.Object, body *unstructured.Unstructured, describe func(*state.Object, *T)) error {
	read, err := kube.As[T](body)
	if err == nil {
		describe(object, read)
	}
	return err
}

func describeDeployment(object *state.Object, d *appsv1.Deployment) {
	object.Deadline = int64(ptr.Deref(d.Spec.ProgressDeadlineSeconds, 0))
	object.Workload = &state.Workload{
		Stale: d.Status.ObservedGeneration < d.Generation, Desired: ptr.Deref(d.Spec.Replicas, 1),
		Ready: d.Status.ReadyReplicas, Outdated: d.Status.Replicas - d.Status.UpdatedReplicas,
	}
	if d.Spec.Paused {
		object.Workload.Withheld = object.Workload.Outdated
	}
}

func describeStatefulSet(object *state.Object, s *appsv1.StatefulSet) {
	object.Workload = &state.Workload{
		Stale: s.Status.ObservedGeneration < s.Generation, Desired: ptr.Deref(s.Spec.Replicas, 1),
		Ready: s.Status.ReadyReplicas, Outdated: s.Status.Replicas - s.Status.UpdatedReplicas,
		OnDelete: s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
	}
	if rolling := s.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		object.Workload.Withheld = ptr.Deref(rolling.Partition, 0)
	}
}

func describeDaemonSet(object *state.Object, d *appsv1.DaemonSet) {
	object.Workload = &state.Workload{
		Stale: d.Status.ObservedGeneration < d.Generation, Desired: d.Status.DesiredNumberScheduled,
		Ready: d.Status.NumberReady, Outdated: d.Status.CurrentNumberScheduled - d.Status.UpdatedNumberScheduled,
		OnDelete: d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType,
	}
}

func describeReplicaSet(object *state.Object, s *appsv1.ReplicaSet) {
	object.Workload = &state.Workload{
		Stale: s.Status.ObservedGeneration < s.Generation, Desired: ptr.Deref(s.Spec.Replicas, 1), Ready: s.Status.ReadyReplicas,
	}
}

func describeJob(object *state.Object, job *batchv1.Job) {
	object.Deadline = ptr.Deref(job.Spec.ActiveDeadlineSeconds, 0)
	object.Job = &state.Job{FailedPods: job.Status.Failed, Suspended: ptr.Deref(job.Spec.Suspend, false)}
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			object.Job.Ending = timeline.Completed
		case condition.Type == batchv1.JobFailed:
			object.Job.Ending, object.Job.Reason = timeline.Failed, condition.Reason
		}
	}
}

func describePod(object *state.Object, pod *corev1.Pod) {
	object.Deadline = ptr.Deref(pod.Spec.ActiveDeadlineSeconds, 0)
	object.Pod = &state.Pod{
		Ending:    map[corev1.PodPhase]timeline.Verb{corev1.PodSucceeded: timeline.Completed, corev1.PodFailed: timeline.Failed}[pod.Status.Phase],
		RunsOnce:  pod.Spec.RestartPolicy != corev1.RestartPolicyAlways,
		Template:  cmp.Or(pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey], pod.Labels[appsv1.ControllerRevisionHashLabelKey]),
		Namespace: pod.Namespace, Labels: pod.Labels, IP: pod.Status.PodIP,
		Needs: manifest.Needs(&pod.Spec),
		Ready: slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		}),
	}
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }) {
		object.Pod.Unplaced = &state.Unplaced{Requests: resource.PodRequests(pod, resource.PodResourcesOptions{})}
	}
	object.Pod.Ports, object.Pod.Probed = facts.PortsOf(pod.Spec)
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		container := describeContainer(status)
		container.Init = slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
			return c.Name == status.Name && c.RestartPolicy == nil
		})
		object.Pod.Containers = append(object.Pod.Containers, container)
	}
}

func describeContainer(status corev1.ContainerStatus) state.Container {
	container := state.Container{Name: status.Name, Running: status.State.Running != nil, Ready: status.Ready, Restarts: status.RestartCount}
	if waiting := status.State.Waiting; waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
		container.Blocked, container.Message = waiting.Reason, waiting.Message
	}
	for _, run := range runsOf(status) {
		if end := run.end; end != nil {
			container.Exit = &state.Exit{Attempt: run.attempt, Code: end.ExitCode, Reason: end.Reason, Message: end.Message}
		}
	}
	return container
}
