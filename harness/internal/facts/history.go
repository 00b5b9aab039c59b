package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/timeline"
)

// History is the events of the whole run so far. Callers share it, and must not change it.
func (e Step) History() timeline.Timeline {
	return once(e, "history", func() timeline.Timeline { return slices.Clip(slices.Concat(e.Earlier, e.Events)) })
}

// objectIndex holds the positions in a list of the events of each object and of what it owns.
type objectIndex map[timeline.Ref][]int

func indexByObject(events timeline.Timeline) objectIndex {
	index := objectIndex{}
	for i, event := range events {
		index[event.Object] = append(index[event.Object], i)
		if event.Owner != "" {
			index[event.Owner] = append(index[event.Owner], i)
		}
	}
	return index
}

func (e Step) positionsOf(object timeline.Ref) []int {
	return once(e, "events by object", func() objectIndex { return indexByObject(e.History()) })[object]
}

// HistoryOf lists the events of an object and of what it owns, in the whole run.
func (e Step) HistoryOf(object timeline.Ref) timeline.Timeline {
	history := e.History()
	return lists.Map(e.positionsOf(object), func(position int) timeline.Event { return history[position] })
}

// EventsOf lists an object's own events in this step that have one of the verbs.
func (e Step) EventsOf(object timeline.Ref, verbs ...timeline.Verb) (events timeline.Timeline) {
	history := e.History()
	for _, position := range e.positionsOf(object) {
		if event := history[position]; position >= len(e.Earlier) && event.Object == object && slices.Contains(verbs, event.Verb) {
			events = append(events, event)
		}
	}
	return events
}

// ContainerEvents lists what one container has done and said in the whole run.
func (e Step) ContainerEvents(pod timeline.Ref, container string, verbs ...timeline.Verb) timeline.Timeline {
	return e.HistoryOf(pod).Where(func(event timeline.Event) bool {
		return event.Object == pod && event.Container == container && slices.Contains(verbs, event.Verb)
	})
}

// ChangedFields lists the paths of an object that this step changed.
func (e Step) ChangedFields(object timeline.Ref) []string {
	var fields []string
	for _, event := range e.EventsOf(object, timeline.Changed) {
		fields = append(fields, event.Fields...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// Ending is how the latest Job or Pod of that name ended. It is empty if that has not.
func Ending(events timeline.Timeline, ref timeline.Ref) timeline.Verb {
	for _, event := range slices.Backward(events) {
		switch {
		case event.Object != ref || event.Container != "":
		case event.Verb == timeline.Completed || event.Verb == timeline.Failed:
			return event.Verb
		case event.Verb == timeline.Created:
			return ""
		}
	}
	return ""
}

// Having keeps the events that have one of the verbs.
func Having(events timeline.Timeline, verbs ...timeline.Verb) timeline.Timeline {
	return events.Where(func(event timeline.Event) bool { return slices.Contains(verbs, event.Verb) })
}
