package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// UnmetNeed is an object that the cluster has reported missing for a hook, and that still is.
type UnmetNeed struct {
	Hook    manifest.Object
	Needed  timeline.Ref
	Reports timeline.Timeline
	// ComesLater marks an object of the chart that the engine makes only after the hook.
	ComesLater bool
}

// UnmetNeeds lists what the pending hooks lack.
func (e Step) UnmetNeeds() []UnmetNeed {
	var unmet []UnmetNeed
	for _, hook := range e.PendingHooks() {
		for _, needed := range hook.Needs {
			if reports := e.ReportedMissing(hook.Ref, needed); len(reports) > 0 {
				object, inChart := e.Manifest.Find(needed)
				unmet = append(unmet, UnmetNeed{hook, needed, reports, inChart && e.Order.Awaits(hook, object, e.Action)})
			}
		}
	}
	return unmet
}

// ReportedMissing is the cluster's complaints that the pods of an object lack another, if they still do.
func (e Step) ReportedMissing(object, needed timeline.Ref) timeline.Timeline {
	if e.Live.Has(needed) {
		return nil
	}
	complaint := fmt.Sprintf("%s %q not found", strings.ToLower(needed.Kind()), needed.Name())
	return Having(e.Events.About(object), timeline.Waiting, timeline.Warned).Where(func(event timeline.Event) bool {
		return strings.Contains(event.Message, complaint)
	})
}

// IsNeeded holds if a pod is waiting for the object.
func (e Step) IsNeeded(ref timeline.Ref) bool {
	return slices.ContainsFunc(e.UnreadyPods(), func(pod state.Object) bool { return slices.Contains(pod.Pod.Needs, ref) })
}
