package observe

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// edit is a write of our own, whose fate is followed.
type edit struct {
	state.Edit
	version uint64
	seconds float64
	// left is the object as the write left it. It is nil after a delete.
	left manifest.Fields
}

// EndWithEdit ends the current step at a write of our own, made at the given moment, and gives the step's last view.
// All that followed the write belongs to the next step, however soon a controller answered it.
func (r *Recorder) EndWithEdit(ctx context.Context, made state.Edit, version uint64, seconds float64, left manifest.Fields) (View, error) {
	if err := r.CatchUp(ctx); err != nil {
		return View{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var soFar []observation
	for i := range r.observations {
		if seen := &r.observations[i]; seen.step == r.step && seen.version > version {
			seen.step++
		} else {
			soFar = append(soFar, *seen)
		}
	}
	view := derive(soFar, r.step, r.logs.tail)
	view.Now, view.Edits = r.Now(), []state.Edit{made}
	view.Stored = latestStored(soFar)
	r.edits = append(r.edits, edit{made, version, seconds, left})
	r.step, r.stepBegun = r.step+1, true
	return view, r.fault
}

// fates lists the edits that stand, and those that the current step has undone. Observations are in order.
func fates(edits []edit, observations []observation, step int) []state.Edit {
	var current []state.Edit
	for _, e := range edits {
		var before observation
		stillMatters := e.left == nil || len(e.Fields) > 0
		for _, seen := range observations {
			if seen.object.Ref != e.Object {
				continue
			}
			if seen.version > e.version && e.isEndedBy(seen) {
				manager := author(before.managers, seen.managers)
				e.Undone = &state.Undoing{Manager: manager, After: max(seen.seconds-e.seconds, 0)}
				// An edit that goes with its object, or that a later one of ours replaces, was not reverted.
				// Nor was the deletion of a pod that its workload makes anew.
				stillMatters = stillMatters && seen.step == step && !seen.deleted && manager != kube.Manager && seen.controller == ""
				break
			}
			if before = seen; seen.deleted {
				before = observation{}
			}
		}
		if stillMatters {
			current = append(current, e.Edit)
		}
	}
	return current
}

func (e edit) isEndedBy(seen observation) bool {
	if e.left == nil || seen.deleted {
		return true
	}
	return seen.fields != nil && slices.ContainsFunc(e.Fields, func(path string) bool { return seen.fields[path] != e.left[path] })
}
