package facts

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// BlockingOldPods lists the unready pods of an earlier template that keep a StatefulSet from rolling out its present one.
// It is empty while a pod of the present template is unready too: the rollout then waits for that.
func (e Step) BlockingOldPods(statefulSet timeline.Ref) state.Snapshot {
	workload, pods := e.liveIndex().objects[statefulSet].Workload, e.podsOf(statefulSet)
	isLeaving := func(pod state.Object) bool { return !pod.IsLivePod() }
	if statefulSet.Kind() != "StatefulSet" || !workload.IsRollingOut() || workload.Stale || slices.ContainsFunc(pods, isLeaving) {
		return nil
	}
	unready := lists.Filter(pods, func(pod state.Object) bool { return !pod.Pod.Ready })
	for _, pod := range unready {
		name := pod.Ref.Name()
		// Below the partition, a deleted pod comes back with the template that it had.
		ordinal, err := strconv.ParseInt(name[strings.LastIndex(name, "-")+1:], 10, 32)
		if err != nil || int32(ordinal) < workload.Withheld || !e.isOutdated(pod) {
			return nil
		}
	}
	return unready
}

// isOutdated holds for a StatefulSet's pod that was made from an earlier template.
func (e Step) isOutdated(pod state.Object) bool {
	if live, isKnown := storedAs[appsv1.StatefulSet](e, pod.Owner, "StatefulSet"); isKnown && live.Status.UpdateRevision != "" {
		return pod.Pod.Template != live.Status.UpdateRevision
	}
	// A watched pod is, if the template has changed since it was made, and as many pods as share its template are counted so.
	alike := lists.Filter(e.podsOf(pod.Owner), func(other state.Object) bool { return other.Pod.Template == pod.Pod.Template })
	inTemplate := func(path string) bool { return strings.HasPrefix(path, PodTemplate) }
	for _, event := range slices.Backward(e.HistoryOf(pod.Owner)) {
		switch {
		case event.Object == pod.Ref && event.Verb == timeline.Created:
			return false
		case event.Object == pod.Owner && event.Verb == timeline.Changed && slices.ContainsFunc(event.Fields, inTemplate):
			return len(alike) <= int(e.liveIndex().objects[pod.Owner].Workload.Outdated)
		}
	}
	return false
}
