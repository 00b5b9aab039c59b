package facts

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// storedAs gives the live form of an object. It is false if that is not known, or is of another kind.
func storedAs[T any](e Step, ref timeline.Ref, kind string) (typed T, ok bool) {
	body := e.Stored[ref]
	if body == nil || manifest.IsCustomGroup(body.GroupVersionKind().Group) {
		return typed, false
	}
	return manifest.As[T](manifest.Object{Ref: ref, Body: body}, kind)
}

// secondZero is the time at which a live release's latest attempt began, as any object's creation tells.
func (e Step) secondZero() time.Time {
	return once(e, "second zero", func() time.Time {
		for _, event := range e.History() {
			if body := e.Stored[event.Object]; body != nil && event.Verb == timeline.Created {
				return body.GetCreationTimestamp().Add(-duration(event.Seconds))
			}
		}
		return time.Time{}
	})
}

// secondOf puts a time stamp of a live object on the timeline.
func (e Step) secondOf(stamp time.Time) float64 { return stamp.Sub(e.secondZero()).Seconds() }

// clock is the time at which a live release was read.
func (e Step) clock() time.Time { return e.secondZero().Add(duration(e.Now)) }

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// createdAt is when the latest object of that name was. It is false for a neighbour, which has no events.
func (e Step) createdAt(ref timeline.Ref) (float64, bool) { return e.latest(ref, timeline.Created) }

// latest is the last moment of an object's own events that have the verb.
func (e Step) latest(ref timeline.Ref, verb timeline.Verb) (seconds float64, found bool) {
	for _, event := range slices.Backward(e.HistoryOf(ref)) {
		if event.Object == ref && event.Verb == verb {
			return event.Seconds, true
		}
	}
	return 0, false
}

// podsOf lists the pods of a workload, a Job or a CronJob, or a bare pod itself. They may have ended.
func (e Step) podsOf(subject timeline.Ref) state.Snapshot {
	return once(e, "pods by subject", func() map[timeline.Ref]state.Snapshot {
		pods := map[timeline.Ref]state.Snapshot{}
		for _, object := range e.Live {
			if object.Pod != nil {
				pods[object.Subject()] = append(pods[object.Subject()], object)
			}
		}
		return pods
	})[subject]
}

// isControlledBy reads the live forms, since state.Object knows only the owner at the top.
func (e Step) isControlledBy(ref, controller timeline.Ref) bool {
	return e.Stored[ref] != nil && e.Stored[controller] != nil && metav1.IsControlledBy(e.Stored[ref], e.Stored[controller])
}

// standing lists the ordinary objects of a live release that the cluster has. It is empty for a step that was watched, and for an uninstall.
func (e Step) standing() manifest.Manifest {
	if !e.IsInService() {
		return nil
	}
	return lists.Filter(e.Ordinary(), func(o manifest.Object) bool { return e.Stored[o.Ref] != nil })
}

// asLive is an object with its live body in the place of the rendered one.
func (e Step) asLive(ref timeline.Ref) manifest.Object {
	return manifest.Object{Ref: ref, Body: e.Stored[ref]}
}
