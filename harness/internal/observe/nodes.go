package observe

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// measureNodes reads the nodes once a pod has fitted none. That only makes a finding more exact, so the user need not be allowed to.
func (r *Recorder) measureNodes(ctx context.Context) {
	r.mu.Lock()
	isNeeded := r.allocatable == nil && slices.ContainsFunc(r.observations, func(seen observation) bool { return isUnplaced(seen.object) })
	r.mu.Unlock()
	if !isNeeded {
		return
	}
	largest := corev1.ResourceList{}
	if nodes, err := r.client.Typed.CoreV1().Nodes().List(ctx, metav1.ListOptions{}); err == nil {
		largest = LargestAllocatable(nodes.Items)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allocatable = largest
}

func isUnplaced(o state.Object) bool { return o.Pod != nil && o.Pod.Unplaced != nil }

// LargestAllocatable gives the most of each resource that any of the nodes has for its pods.
func LargestAllocatable(nodes []corev1.Node) corev1.ResourceList {
	largest := corev1.ResourceList{}
	for _, node := range nodes {
		for name, amount := range node.Status.Allocatable {
			if amount.Cmp(largest[name]) > 0 {
				largest[name] = amount
			}
		}
	}
	return largest
}

// SetAllocatable tells the pods that fit no node what the nodes have. It replaces those pods, which other views may share.
func SetAllocatable(live state.Snapshot, allocatable corev1.ResourceList) {
	for i, object := range live {
		if isUnplaced(object) && len(allocatable) > 0 {
			live[i].Pod = new(*object.Pod)
			live[i].Pod.Unplaced = &state.Unplaced{Requests: object.Pod.Unplaced.Requests, Allocatable: allocatable}
		}
	}
}
