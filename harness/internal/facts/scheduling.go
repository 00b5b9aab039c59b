package facts

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/timeline"
)

// WantsMoreNodes and wantsOtherNodes hold the scheduler's words.
var (
	WantsMoreNodes  = regexp.MustCompile(`pods? anti-affinity rules|topology spread constraints(,|\.|$)|have free ports|Insufficient (cpu|memory)|Too many pods`)
	wantsOtherNodes = regexp.MustCompile(`node affinity/selector|missing required label|Insufficient `)
)

// Unschedulable gives, for each workload or Job with a pod that has no node for want of one, the scheduler's last word on it.
func (e Step) Unschedulable() (refusals timeline.Timeline) {
	history := e.History()
	for _, pod := range e.UnreadyPods() {
		// A pod has containers to report on only once a node has taken it.
		if len(pod.Pod.Containers) > 0 {
			continue
		}
		own := history.Where(func(event timeline.Event) bool { return event.Object == pod.Ref && event.Reason == "FailedScheduling" })
		if len(own) == 0 {
			continue
		}
		if last := own[len(own)-1]; WantsMoreNodes.MatchString(last.Message) || wantsOtherNodes.MatchString(last.Message) {
			last.Owner = pod.Owner
			refusals = append(refusals, last)
		}
	}
	return refusals
}
