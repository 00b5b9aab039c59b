package facts

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Presence is whether an object would be there when it is needed.
type Presence int

// The answers.
const (
	Foreign Presence = iota // nothing is known of it: the user or a program may supply it
	Present
	Later   // the step makes it, but only after the turn
	Deleted // by a delete policy, or by an uninstall
	Pruned  // it has left the release in this step
	Unmade  // a hook of other events
)

// Supply is what a turn finds under a name. Object is the form that the answer is about.
type Supply struct {
	manifest.Object
	Presence Presence
	// Phase is that in which a Later object is made.
	Phase lifecycle.Phase
}

// Supply looks for an object of a built-in kind in the turn's own namespace.
func (s *Schedule) Supply(t Turn, kind, name string) Supply {
	return s.supply(t, keyFor(kind, s.NamespaceOf(t.Object), name))
}

// SupplyOf looks for a rendered object.
func (s *Schedule) SupplyOf(t Turn, o manifest.Object) Supply { return s.supply(t, s.keyOf(&o)) }

func (s *Schedule) supply(t Turn, at objectKey) Supply {
	if given := s.supplied[at]; given != nil {
		return Supply{Object: *given, Presence: Present}
	}
	found := s.atStart(at)
	for _, phase := range phases {
		if phase == lifecycle.Main && phase <= t.Phase {
			found = s.afterRemovals(at, found)
		}
		for _, form := range s.rendered[at] {
			switch {
			case !s.Runs(*form, phase):
			case phase > t.Phase || phase == t.Phase && s.Order.Precedes(t.Object, *form, s.Action):
				if found.Presence != Present && found.Presence != Later {
					found = Supply{*form, Later, phase}
				}
			case phase < t.Phase && s.Order.DeletedOnSuccess(*form) && !s.Order.DeletesHooksLast:
				found = Supply{Object: *form, Presence: Deleted}
			default:
				found = Supply{Object: *form, Presence: Present}
			}
		}
	}
	return found
}

func (s *Schedule) atStart(at objectKey) Supply {
	if old := cmp.Or(s.previous[at], s.leftover[at]); old != nil {
		return Supply{Object: *old, Presence: Present}
	}
	forms := s.rendered[at]
	switch {
	case len(forms) == 0:
		return Supply{}
	case s.Action != result.Install && s.Order.DeletedOnSuccess(*forms[0]) && s.Order.Phase(*forms[0], result.Install) != lifecycle.Never:
		return Supply{Object: *forms[0], Presence: Deleted}
	}
	return Supply{Object: *forms[0], Presence: Unmade}
}

// afterRemovals takes away what an uninstall deletes, and what an upgrade prunes.
func (s *Schedule) afterRemovals(at objectKey, found Supply) Supply {
	old := s.previous[at]
	takesItsPlace := func(o *manifest.Object) bool { return s.Order.HookHidesNamesake || s.Order.IsOrdinary(*o) }
	switch {
	case old == nil, old.Keep, s.Order.ReadsSyncOptions && old.Text("metadata", "annotations", manifest.SyncOptions) != "":
	case s.Action == result.Uninstall:
		return Supply{Object: *old, Presence: Deleted}
	case s.Redeploys() && s.Semantics.Prunes && !slices.ContainsFunc(s.rendered[at], takesItsPlace):
		return Supply{Object: *old, Presence: Pruned}
	}
	return found
}
