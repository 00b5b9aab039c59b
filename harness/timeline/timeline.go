package timeline

import (
	"cmp"
	"slices"
)

// Timeline is a list of events in the order in which the API server stored them.
type Timeline []Event

// Where keeps the events that pass the test.
func (t Timeline) Where(keep func(Event) bool) Timeline {
	var kept Timeline
	for _, event := range t {
		if keep(event) {
			kept = append(kept, event)
		}
	}
	return kept
}

// About keeps the events of the given objects and of what they own.
func (t Timeline) About(objects ...Ref) Timeline {
	return t.Where(func(e Event) bool {
		return slices.ContainsFunc(objects, func(r Ref) bool { return r.Matches(e.Object) || r.Matches(e.Owner) })
	})
}

// Index is the place of the first such event of the object itself, or -1.
func (t Timeline) Index(object Ref, verb Verb) int {
	return slices.IndexFunc(t, func(e Event) bool { return e.Verb == verb && object.Matches(e.Object) })
}

// Has reports whether the object itself has such an event.
func (t Timeline) Has(object Ref, verb Verb) bool { return t.Index(object, verb) >= 0 }

// Ran reports whether a Job or Pod started a container. For other kinds, which
// as hooks are done once they exist, it reports whether the object was created.
func (t Timeline) Ran(object Ref) bool { return len(t.runs(object)) > 0 }

// RanAgain reports whether the object ran, and one of that name had run before.
func (t Timeline) RanAgain(object Ref) bool {
	return slices.ContainsFunc(t.runs(object), func(e Event) bool { return e.Again })
}

func (t Timeline) runs(object Ref) Timeline {
	verb := Created
	if kind := object.Kind(); kind == "Job" || kind == "Pod" {
		verb = Started
	}
	return t.Where(func(e Event) bool { return e.Verb == verb && object.Matches(e.Object) })
}

// Outline lists the events whose order an engine decides: its writes, and the
// endings of the hooks that it awaits. It is the same in every run of a chart on
// one engine, so neighbours that an engine writes side by side are sorted by name.
func (t Timeline) Outline() []string {
	decided := t.Where(func(e Event) bool {
		wrote := e.ByEngine() && (e.Verb == Created || e.Verb == Changed) || e.Verb == Deleted
		hookEnded := e.Hook != "" && (e.Verb == Completed || e.Verb == Failed)
		return e.Owner == "" && e.Container == "" && (wrote || hookEnded)
	})
	together := func(a, b Event) bool {
		// Deletions end in the garbage collector's order, whatever their kind.
		if a.Verb == Deleted || b.Verb == Deleted {
			return a.Verb == b.Verb
		}
		return a.Hook+b.Hook == "" && a.Object.Kind() == b.Object.Kind()
	}
	outline := make([]string, 0, len(decided))
	for len(decided) > 0 {
		size := 1
		for size < len(decided) && together(decided[0], decided[size]) {
			size++
		}
		slices.SortStableFunc(decided[:size], func(a, b Event) int { return cmp.Compare(a.Object, b.Object) })
		for _, event := range decided[:size] {
			outline = append(outline, string(event.Object)+" "+string(event.Verb))
		}
		decided = decided[size:]
	}
	return outline
}
