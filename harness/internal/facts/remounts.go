package facts

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Remount is a mount of the previous release with claims that nothing mounts after an upgrade.
type Remount struct {
	// New is the mount that takes its place: in the same workload, or in one that replaces it. It is the zero Mount if none does.
	Old, New Mount
	// Deleted are the old claims that go in the step, and Left those that stay.
	// Of a claim template, a foreseen step knows only the first pod's claim.
	Deleted, Left []timeline.Ref
	// Fresh are the claims that the step creates for New. StartsEmpty says that nothing fills one of them.
	Fresh       []timeline.Ref
	StartsEmpty bool
	// Refused marks a new claim template of the same StatefulSet, which takes effect only if that is created again.
	Refused bool
}

// slot is where one mount may stand for another: a path in a workload's containers, or a volume's name in a template file.
// Its workload is empty for one that only one of the two releases has.
type slot struct {
	workload             timeline.Ref
	path, name, template string
}

func (m Mount) slots(other map[timeline.Ref]manifest.Object) []slot {
	workload := other[m.Workload.Ref].Ref
	slots := []slot{{workload: workload, name: m.Name, template: m.Workload.Template}}
	for _, path := range m.paths {
		slots = append(slots, slot{workload: workload, path: path})
	}
	return slots
}

// remountsIn pairs the mounts of the two manifests, and has judge say what becomes of their claims.
func remountsIn(e Step, judge func(*Remount)) (found []Remount) {
	if e.Retires {
		e.Previous, e.Manifest = e.Manifest, nil
	} else if !e.Upgrades() {
		return nil
	}
	previous := mountsIn(e.Previous)
	if len(previous) == 0 {
		return nil
	}
	had := map[[2]timeline.Ref]bool{}
	for _, m := range previous {
		had[[2]timeline.Ref{m.Workload.Ref, m.claim}] = true
	}
	existed, rendered := e.Previous.ByRef(), e.Manifest.ByRef()
	fresh, taken, sets := map[slot]Mount{}, map[timeline.Ref]bool{}, map[timeline.Ref]bool{}
	for _, m := range slices.Backward(mountsIn(e.Manifest)) {
		taken[m.claim], sets[m.claim] = true, sets[m.claim] || m.IsTemplate
		if !had[[2]timeline.Ref{m.Workload.Ref, m.claim}] {
			for _, at := range m.slots(existed) {
				fresh[at] = m
			}
		}
	}
	isTaken := func(claim timeline.Ref) bool { return taken[claim] || sets[firstOfSet(claim)] }
	for _, old := range previous {
		if sets[old.claim] || !old.IsTemplate && isTaken(old.claim) {
			continue
		}
		r, slots := Remount{Old: old}, old.slots(rendered)
		if at := slices.IndexFunc(slots, func(at slot) bool { return fresh[at].Name != "" }); at >= 0 {
			r.New = fresh[slots[at]]
		}
		r.Refused = r.New.IsTemplate && r.New.Workload.Ref == old.Workload.Ref
		judge(&r)
		if r.Deleted, r.Left = slices.DeleteFunc(r.Deleted, isTaken), slices.DeleteFunc(r.Left, isTaken); len(r.Deleted)+len(r.Left) > 0 {
			found, taken[old.claim] = append(found, r), true
		}
	}
	return found
}

func (e Step) judgeRemount(r *Remount) {
	claims := []timeline.Ref{r.Old.claim}
	if r.Old.IsTemplate {
		claims = r.Old.claimsCreated(e.Earlier)
	}
	for _, claim := range claims {
		if e.WasDeleted(claim) {
			r.Deleted = append(r.Deleted, claim)
		} else if e.Live.Has(claim) {
			r.Left = append(r.Left, claim)
		}
	}
	r.Fresh = r.New.claimsCreated(e.Events)
	r.StartsEmpty = slices.ContainsFunc(r.Fresh, func(claim timeline.Ref) bool { return startsEmpty(e.Changes().Of(claim).New) })
	r.Refused = r.Refused && e.Refused() && !r.StartsEmpty
}

func (p Prediction) judgeRemount(r *Remount) {
	changes, set := p.Changes(), r.Old.Workload
	goesWithSet := r.Old.IsTemplate && set.Text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
	switch {
	case r.Old.IsTemplate && ReplicasOf(set) == 0:
	case changes.Of(r.Old.claim).Effect == EffectDelete, goesWithSet && changes.Of(set.Ref).Effect == EffectDelete:
		r.Deleted = []timeline.Ref{r.Old.claim}
	default:
		r.Left = []timeline.Ref{r.Old.claim}
	}
	rendered := changes.Of(r.New.claim).New
	if _, existed := p.Standing()[r.New.claim]; !existed && (r.New.IsTemplate || rendered.Ref != "") {
		r.Fresh, r.StartsEmpty = []timeline.Ref{r.New.claim}, r.New.IsTemplate || startsEmpty(rendered)
	}
	r.Refused = r.Refused && r.StartsEmpty
}

// startsEmpty holds unless the chart binds the claim to a given volume, or fills it from a source.
func startsEmpty(rendered manifest.Object) bool {
	claim, _ := manifest.As[corev1.PersistentVolumeClaim](rendered, ClaimKind)
	return claim.Spec.VolumeName == "" && claim.Spec.DataSource == nil && claim.Spec.DataSourceRef == nil
}
