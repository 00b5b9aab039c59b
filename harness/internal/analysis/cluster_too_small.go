package analysis

import (
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// These are the scheduler's words.
var (
	wantsMoreNodes  = regexp.MustCompile(`pods? anti-affinity rules|topology spread constraints(,|\.|$)|have free ports|Insufficient (cpu|memory)|Too many pods`)
	wantsOtherNodes = regexp.MustCompile(`node affinity/selector|missing required label|Insufficient `)
)

func clusterTooSmall() Rule {
	return Rule{
		ID: "cluster-too-small", Severity: result.Inconclusive,
		Cause:   "A pod is pending only because this cluster has too few nodes, or none of the sort that it asks for.",
		Engines: "All.",
		Fix:     "give the cluster more nodes with --nodes, or other nodes with --kind-config.",
		find: func(e Evidence) []finding {
			var found []finding
			for _, refusal := range e.unschedulable() {
				f := about(refusal.Subject()).blocking().citing(timeline.Timeline{refusal}).say("%s has a pod that fits no node of this cluster.", e.at(refusal.Subject()))
				if live, _ := e.Live.Find(refusal.Subject()); live.Workload != nil && wantsMoreNodes.MatchString(refusal.Message) {
					f = f.fix("try --nodes %d: one for each replica, and one for a rolling update.", live.Workload.Desired+1)
				} else if !wantsMoreNodes.MatchString(refusal.Message) {
					f = f.fix("give the nodes the labels that it asks for with --kind-config, or add nodes with --nodes.")
				}
				found = append(found, f)
			}
			return found
		},
	}
}

// unschedulable gives, for each workload or Job with a pod that has no node for want of one, the scheduler's last word on it.
func (e Evidence) unschedulable() (refusals timeline.Timeline) {
	history := e.history()
	for _, pod := range e.unreadyPods() {
		// A pod has containers to report on only once a node has taken it.
		if len(pod.Pod.Containers) > 0 {
			continue
		}
		own := history.Where(func(event timeline.Event) bool { return event.Object == pod.Ref && event.Reason == "FailedScheduling" })
		if len(own) == 0 {
			continue
		}
		if last := own[len(own)-1]; wantsMoreNodes.MatchString(last.Message) || wantsOtherNodes.MatchString(last.Message) {
			last.Owner = pod.Owner
			refusals = append(refusals, last)
		}
	}
	return refusals
}

// outOfRoom holds once nothing is under way that could free a node for such a pod.
func (e Evidence) outOfRoom() bool {
	leaving := func(o state.Object) bool { return o.Pod != nil && o.Terminating }
	return !e.Patient && !e.ExternalWriters && len(e.unschedulable()) > 0 && e.Now-e.lastProgress() >= Settle &&
		!slices.ContainsFunc(e.Live, leaving) && !e.podIsStarting() && !e.podMayMakeRoom()
}

// podMayMakeRoom holds while a Job's pod runs, or a new pod may yet become ready and so let an old one go.
func (e Evidence) podMayMakeRoom() bool {
	return slices.ContainsFunc(e.Live.LivePods(), func(pod state.Object) bool {
		owner, _ := e.Live.Find(pod.Owner)
		replacing := owner.Workload != nil && owner.Workload.Outdated > 0 && !pod.Pod.Ready
		return len(pod.Pod.Containers) > 0 && (pod.Pod.RunsOnce || replacing)
	})
}
