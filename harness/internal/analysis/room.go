package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// outOfRoom holds once nothing is under way that could free a node for such a pod.
func outOfRoom(e facts.Step) bool {
	leaving := func(o state.Object) bool { return o.Pod != nil && o.Terminating }
	return !e.Patient && !e.ExternalWriters && len(e.Unschedulable()) > 0 && e.Now-lastProgress(e) >= facts.Settle &&
		!slices.ContainsFunc(e.Live, leaving) && !podIsStarting(e) && !podMayMakeRoom(e)
}

// podMayMakeRoom holds while a Job's pod runs, or a new pod may yet become ready and so let an old one go.
func podMayMakeRoom(e facts.Step) bool {
	return slices.ContainsFunc(e.Live.LivePods(), func(pod state.Object) bool {
		owner, _ := e.Live.Find(pod.Owner)
		replacing := owner.Workload != nil && owner.Workload.Outdated > 0 && !pod.Pod.Ready
		return len(pod.Pod.Containers) > 0 && (pod.Pod.RunsOnce || replacing)
	})
}
