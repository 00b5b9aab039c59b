package kubetest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// A pod is ready, or has succeeded, as soon as the Secrets and ConfigMaps that it needs exist. These annotations change that.
const (
	// ReadyAfter names an object of the pod's namespace, as Kind/name. While there is none, the pod runs and is neither ready nor done.
	ReadyAfter = "kubetest/ready-after"
	// Fails makes the pod's containers exit with status 1, and the given message.
	Fails = "kubetest/fails"
	// Log is what the pod's containers have printed.
	Log = "kubetest/log"
)

// runDeployment replaces all pods at once, and needs no ReplicaSet.
func (c *Cluster) runDeployment(at key) {
	deployment := as[appsv1.Deployment](c.objects[at])
	template := deployment.Spec.Template
	hash := fmt.Sprintf("%.3x", sha256.Sum256(fmt.Append(nil, fieldsOf(&template))))
	metav1.SetMetaDataLabel(&template.ObjectMeta, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	template.Spec.RestartPolicy = corev1.RestartPolicyAlways
	status := appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation}
	var wanted []key
	for i := range ptr.Deref(deployment.Spec.Replicas, 1) {
		pod := pods.key(at.namespace, fmt.Sprintf("%s-%s-%d", at.name, hash, i))
		wanted = append(wanted, pod)
		status.Replicas++
		status.UpdatedReplicas++
		if conditions := c.podOf(at, pod, template).Conditions; len(conditions) > 0 && conditions[0].Status == corev1.ConditionTrue {
			status.ReadyReplicas++
			status.AvailableReplicas++
		}
	}
	for _, pod := range c.keys(pods.key(at.namespace, "")) {
		if metav1.IsControlledBy(c.objects[pod], deployment) && !slices.Contains(wanted, pod) {
			c.remove(pod)
		}
	}
	c.setStatus(at, &status)
}

// runJob tries once.
func (c *Cluster) runJob(at key) {
	job := as[batchv1.Job](c.objects[at])
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	switch c.podOf(at, pods.key(at.namespace, at.name+"-"+string(job.UID)), job.Spec.Template).Phase {
	case corev1.PodSucceeded:
		c.setStatus(at, &batchv1.JobStatus{Succeeded: 1, Conditions: []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue}}})
	case corev1.PodFailed:
		failed := batchv1.JobCondition{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: batchv1.JobReasonBackoffLimitExceeded}
		c.setStatus(at, &batchv1.JobStatus{Failed: 1, Conditions: []batchv1.JobCondition{failed}})
	}
}

// podOf makes a workload's pod if it is missing, and gives its status.
func (c *Cluster) podOf(owner, at key, template corev1.PodTemplateSpec) corev1.PodStatus {
	if stored := c.objects[at]; stored != nil {
		return as[corev1.Pod](stored).Status
	}
	template.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(c.objects[owner], owner.kind.GroupVersionKind)}
	c.ensure(at, fieldsOf(&template))
	return corev1.PodStatus{}
}

func (c *Cluster) runPod(at key) {
	pod := as[corev1.Pod](c.objects[at])
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return
	}
	phase, state, ready := c.stateOf(pod)
	status := corev1.PodStatus{Phase: phase, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}}}
	if ready {
		status.Conditions[0].Status = corev1.ConditionTrue
	}
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{Name: container.Name, State: state, Ready: ready})
	}
	c.setStatus(at, &status)
}

func (c *Cluster) stateOf(pod *corev1.Pod) (phase corev1.PodPhase, state corev1.ContainerState, ready bool) {
	lacks := func(ref string) bool { return c.objects[c.keyOf(pod.Namespace, ref)] == nil }
	for _, needed := range manifest.Needs(&pod.Spec) {
		if pod.Status.Phase != corev1.PodRunning && lacks(string(needed)) {
			message := fmt.Sprintf("%s %q not found", strings.ToLower(needed.Kind()), needed.Name())
			return corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: message}}, false
		}
	}
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	switch awaited, failure := pod.Annotations[ReadyAfter], pod.Annotations[Fails]; {
	case awaited != "" && lacks(awaited):
		return corev1.PodRunning, running, false
	case failure != "":
		return corev1.PodFailed, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", Message: failure}}, false
	case pod.Spec.RestartPolicy == corev1.RestartPolicyAlways:
		return corev1.PodRunning, running, true
	default:
		return corev1.PodSucceeded, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}}, false
	}
}
