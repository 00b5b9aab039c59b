package run

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/env/actor"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// readSockets asks the nodes on which ports the pods listen that fail a probe or refuse a client. No later look may replace Live.
func (s *stepRunner) readSockets(ctx context.Context) error {
	if s.Nodes == nil || s.Script.StandIn {
		return nil
	}
	for _, object := range facts.Of(s.evidence).PodsToListenTo() {
		pod, err := s.Cluster.Client.Typed.CoreV1().Pods(object.Pod.Namespace).Get(ctx, object.Ref.Name(), metav1.GetOptions{})
		if kube.IgnoreNotFound(err) != nil {
			return err
		}
		running, runs := lists.First(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
		if !runs || pod.Spec.HostNetwork { // the node's own ports would say nothing of the pod
			continue
		}
		seen, err := s.Nodes.Look(ctx, pod.Spec.NodeName, []actor.Look{{Container: containerID(running), Sockets: true}})
		if err != nil {
			return err
		}
		// Other views share the pod.
		listened := *object.Pod
		listened.Listening = facts.ListeningIn(seen[0].Sockets)
		s.evidence.Live = slices.Clone(s.evidence.Live)
		s.evidence.Live[slices.IndexFunc(s.evidence.Live, func(o state.Object) bool { return o.Ref == object.Ref })].Pod = &listened
	}
	return nil
}

// containerID leaves out the runtime's name.
func containerID(status corev1.ContainerStatus) string {
	_, id, _ := strings.Cut(status.ContainerID, "://")
	return id
}
