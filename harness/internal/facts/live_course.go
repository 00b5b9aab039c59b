package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// IsInService holds for a live release in this cluster that is not being uninstalled.
func (e Evidence) IsInService() bool {
	return e.Record != nil && !e.Record.Remote && e.Action != result.Uninstall
}

// isApplied holds if the engine has written all of a live release's manifest.
func (e Evidence) isApplied() bool { return e.Claim == result.Succeeded || e.Action == result.Test }

// answeredAt is when the engine gave its claim. Claimed is later for a live release whose pods have become unready since.
func (e Step) answeredAt() float64 {
	if seconds, isMarked := e.latest(e.Record.Object, timeline.Claimed); isMarked {
		return seconds
	}
	return e.Claimed
}

// BrokeLater holds for an object of a live release whose problem is not known to date from the deployment.
func (e Step) BrokeLater(ref timeline.Ref) bool {
	live, exists := e.liveIndex().objects[ref]
	rendered, _ := e.Rendered(ref)
	switch {
	case !e.IsInService(), manifest.RunsToEnd(ref) && (live.Pod == nil || live.Pod.RunsOnce):
		return false
	case !exists:
		return e.wasDeleted(ref)
	case len(e.Interventions(ref)) > 0, slices.ContainsFunc(rendered.Needs, e.wasDeleted):
		return true
	}
	pods := e.podsOf(ref).LivePods()
	ailing := lists.Filter(pods, func(pod state.Object) bool { return !pod.Pod.Ready || e.RestlessPods().Has(pod.Ref) })
	// Only a Deployment tells that it once finished its rollout.
	rolledOut := e.HistoryOf(ref).Has(ref, timeline.Unready)
	if len(ailing) == 0 {
		created, _ := e.createdAt(ref)
		return rolledOut || len(e.Evictions(ref)) > 0 || ref.Kind() != "Deployment" && created < 0 && len(pods) == 0
	}
	return !slices.ContainsFunc(ailing, func(pod state.Object) bool { return !e.isReplacement(pod, rolledOut) && !e.hasServed(pod) })
}

// isReplacement holds for a pod that came after those which the deployment made.
func (e Step) isReplacement(pod state.Object, rolledOut bool) bool {
	if _, wasReady := e.latest(pod.Ref, timeline.Unready); pod.Owner.Kind() == "Deployment" && (!rolledOut || !wasReady && !pod.Pod.Ready) {
		return rolledOut
	}
	// An upgrade that did not wait has its pods only once the old ones have stopped.
	const promptly, afterOldPods = 2, 60
	created, _ := e.createdAt(pod.Ref)
	if e.Redeploys() && e.answeredAt() <= promptly {
		return created > afterOldPods
	}
	return created > e.answeredAt()+promptly
}

// wasDeleted holds for an object that a live release has had, unless a hook of its name has taken it along.
func (e Step) wasDeleted(ref timeline.Ref) bool {
	_, exists := e.liveIndex().objects[ref]
	forms := e.Forms(ref)
	return !exists && !e.IsUnread(ref) && len(forms) == 1 && e.Order.IsOrdinary(forms[0])
}

// hasServed holds for a pod that was ready after the engine's claim, and not just for a moment between two crashes.
func (e Step) hasServed(pod state.Object) bool {
	if unready, wasReady := e.latest(pod.Ref, timeline.Unready); !pod.Pod.Ready && (!wasReady || unready <= e.answeredAt()) {
		return false
	}
	for _, container := range pod.Pod.Containers {
		if loop, loops := e.restartsOf(pod, container); loops && !loop.HadLongRun() {
			return false
		}
	}
	return true
}

// Interventions lists what somebody has written since the engine's claim: the object itself, or what its pods need.
func (e Step) Interventions(ref timeline.Ref) []timeline.Ref {
	rendered, _ := e.Rendered(ref)
	return lists.Filter(lists.Unique([]timeline.Ref{ref}, rendered.Needs), func(written timeline.Ref) bool {
		created, exists := e.createdAt(written)
		return e.touchedByHand(written) || written != ref && exists && e.Live.Has(written) && created > e.answeredAt()
	})
}

// Repairs lists what somebody has written since the engine's wait ran out, for workloads that became ready after that.
// It is empty unless the whole release is healthy now.
func (e Step) Repairs() (written []timeline.Ref) {
	timedOut := e.IsInService() && e.Record.Status == RevisionFailed && e.Claim == result.Stuck
	if !timedOut || e.Undone || e.Record.Partial || len(e.HealthProblems()) > 0 {
		return nil
	}
	for _, o := range e.standing() {
		ready, _ := e.latest(o.Ref, timeline.Ready)
		// An edit that brings the earlier template back makes no new pod.
		isEdited := slices.ContainsFunc(e.EditedObjects(), func(d Edited) bool { return d.Ref == o.Ref && d.ByHand })
		if manifest.IsWorkload(o.Ref) && (ready >= e.answeredAt() || isEdited) {
			written = lists.Unique(written, e.Interventions(o.Ref))
		}
	}
	return written
}
