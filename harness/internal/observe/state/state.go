// Package state describes live objects, in as much as the analysis needs. It holds no Secret value.
package state

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Snapshot is the objects of a run at one moment, sorted by name.
type Snapshot []Object

// Object is one live object. At most one of Workload, Job, Pod and Service is set.
type Object struct {
	Ref timeline.Ref `json:"ref"`
	// Owner is the object at the top of its chain of controllers.
	Owner       timeline.Ref `json:"owner,omitempty"`
	Hook        string       `json:"hook,omitempty"`
	Terminating bool         `json:"terminating,omitempty"`
	// Finalizers are those that hold a terminating object.
	Finalizers []string `json:"finalizers,omitempty"`
	// Keys are those of a Secret or a ConfigMap.
	Keys []string `json:"keys,omitempty"`
	// Custom marks a custom resource, on which an operator might act.
	Custom bool `json:"custom,omitempty"`
	// Awaits says what the object's status is still waiting for.
	Awaits Awaited `json:"awaits,omitempty"`
	// Reason is that of a custom resource's condition that is not met.
	Reason string `json:"reason,omitempty"`
	// Deadline is the number of seconds after which Kubernetes gives up on it, or zero.
	Deadline int64 `json:"deadline,omitempty"`
	// PodLabels are those of its pod template.
	PodLabels map[string]string `json:"podLabels,omitempty"`

	Workload *Workload `json:"workload,omitempty"`
	Job      *Job      `json:"job,omitempty"`
	Pod      *Pod      `json:"pod,omitempty"`
	Service  *Service  `json:"service,omitempty"`
}

// Awaited is what an object that runs no pod can be waiting for.
type Awaited string

// What objects wait for.
const (
	Address   Awaited = "address"   // a LoadBalancer or an Ingress
	Volume    Awaited = "volume"    // a claim
	Readiness Awaited = "readiness" // a custom resource
)

// Workload is a Deployment, StatefulSet, DaemonSet or ReplicaSet.
type Workload struct {
	// Stale marks counts that the controller made for an earlier spec.
	Stale   bool  `json:"stale,omitempty"`
	Desired int32 `json:"desired"`
	Ready   int32 `json:"ready"`
	// Outdated counts the pods on an earlier template.
	Outdated int32 `json:"outdated,omitempty"`
	OnDelete bool  `json:"onDelete,omitempty"`
	// Withheld counts the outdated pods that the spec leaves alone: those of a paused Deployment, or below a partition.
	Withheld int32 `json:"withheld,omitempty"`
}

// IsReady reports whether the workload has its desired number of ready pods, on whichever template.
func (w *Workload) IsReady() bool { return w != nil && !w.Stale && w.Ready >= w.Desired }

// IsRollingOut reports whether the workload has pods of an earlier template that it is meant to replace.
func (w *Workload) IsRollingOut() bool { return w != nil && !w.OnDelete && w.Outdated > w.Withheld }

// LacksPods reports whether the workload is not ready, or is rolling out.
func (w *Workload) LacksPods() bool { return w != nil && (!w.IsReady() || w.IsRollingOut()) }

// Job is a Job.
type Job struct {
	// Ending is Completed, Failed, or empty while it runs.
	Ending     timeline.Verb `json:"ending,omitempty"`
	Reason     string        `json:"reason,omitempty"`
	FailedPods int32         `json:"failedPods,omitempty"`
	Suspended  bool          `json:"suspended,omitempty"`
}

// Pod is a pod.
type Pod struct {
	// Ending is Completed, Failed, or empty while it lives.
	Ending timeline.Verb `json:"ending,omitempty"`
	Ready  bool          `json:"ready,omitempty"`
	// RunsOnce marks a pod that is meant to end.
	RunsOnce bool `json:"runsOnce,omitempty"`
	// Template identifies the workload's template that it was made from.
	Template   string         `json:"template,omitempty"`
	Needs      []timeline.Ref `json:"needs,omitempty"`
	Containers []Container    `json:"containers,omitempty"`

	Namespace string            `json:"namespace,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	IP        string            `json:"ip,omitempty"`
	// Ports are those that its containers declare, and Probed those that their probes ask by number.
	Ports  []Port  `json:"ports,omitempty"`
	Probed []int32 `json:"probed,omitempty"`
	// Listening is nil unless it was read from the node.
	Listening *Listening `json:"listening,omitempty"`
	// Unplaced is set for a pod that the scheduler has found no node for.
	Unplaced *Unplaced `json:"unplaced,omitempty"`
}

// Unplaced is what a pod with no node asks for, and what there is.
type Unplaced struct {
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// Allocatable is the most of each resource that any node has for its pods. It is nil if the nodes were not read.
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
}

// Container is the zero value if the kubelet has not reported on one of that name.
func (p *Pod) Container(name string) Container {
	if i := slices.IndexFunc(p.Containers, func(c Container) bool { return c.Name == name }); i >= 0 {
		return p.Containers[i]
	}
	return Container{}
}

// Runs reports whether any of its containers is running.
func (p *Pod) Runs() bool {
	return slices.ContainsFunc(p.Containers, func(c Container) bool { return c.Running })
}

// Container is a container of a pod.
type Container struct {
	Name string `json:"name"`
	// Init marks an init container that is no sidecar.
	Init     bool  `json:"init,omitempty"`
	Running  bool  `json:"running,omitempty"`
	Ready    bool  `json:"ready,omitempty"`
	Restarts int32 `json:"restarts,omitempty"`
	// Blocked is why it cannot start. It is empty while it only waits for its turn.
	Blocked string `json:"blocked,omitempty"`
	// Message, here and in Exit, may quote a Secret. It is saved only as part of the timeline, which is redacted.
	Message string `json:"-"`
	// Exit is how its latest ended attempt ended.
	Exit *Exit `json:"exit,omitempty"`
}

// Exit is the end of one attempt of a container.
type Exit struct {
	// Attempt counts from zero.
	Attempt int32  `json:"attempt,omitempty"`
	Code    int32  `json:"code"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"-"`
}

// The exit statuses of a program that SIGKILL and SIGTERM have ended.
const (
	Killed     = 137
	Terminated = 143
)

// OutOfMemory reports whether the kernel killed the program for its use of memory.
func (e Exit) OutOfMemory() bool { return e.Reason == "OOMKilled" }

// FailedToStart reports whether the runtime could not start the program.
func (e Exit) FailedToStart() bool { return e.Reason == "StartError" }

// CannotPull holds for ErrImagePull, ImagePullBackOff, InvalidImageName, ErrImageNeverPull and the like.
func (c Container) CannotPull() bool { return strings.Contains(c.Blocked, "Image") }

// BacksOff reports whether the kubelet waits before it tries the container again.
func (c Container) BacksOff() bool { return strings.HasSuffix(c.Blocked, "BackOff") }

// HasStarted reports whether the container has ever run.
func (c Container) HasStarted() bool { return c.Running || c.Exit != nil }

// Find returns the object of that name.
func (s Snapshot) Find(ref timeline.Ref) (Object, bool) {
	i := slices.IndexFunc(s, func(o Object) bool { return o.Ref == ref })
	if i < 0 {
		return Object{}, false
	}
	return s[i], true
}

// Has reports whether the object exists and is not on its way out.
func (s Snapshot) Has(ref timeline.Ref) bool {
	object, found := s.Find(ref)
	return found && !object.Terminating
}

// LivePods lists the objects for which IsLivePod holds.
func (s Snapshot) LivePods() (pods Snapshot) {
	for _, object := range s {
		if object.IsLivePod() {
			pods = append(pods, object)
		}
	}
	return pods
}

// IsLivePod holds for a pod that has not ended and is not on its way out.
func (o Object) IsLivePod() bool { return o.Pod != nil && o.Pod.Ending == "" && !o.Terminating }

// Subject is the object that a chart's author knows this one by: its owner, else itself.
func (o Object) Subject() timeline.Ref {
	if o.Owner != "" {
		return o.Owner
	}
	return o.Ref
}
