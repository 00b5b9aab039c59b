package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// remounts compares the mounts of the previous release with those of this one.
type remounts struct {
	previous, current []mount
	rendered          map[timeline.Ref]manifest.Object
	// fresh holds the mounts that the previous release lacks, by each place at which they might stand for another.
	fresh map[mountPlace]mount
}

// mountPlace is a path in a workload's containers, or a volume's name in a template file. Its workload is empty for one that is new.
type mountPlace struct {
	workload             timeline.Ref
	path, name, template string
}

func (m mount) places(workload timeline.Ref) []mountPlace {
	places := []mountPlace{{workload: workload, name: m.name, template: m.workload.Template}}
	for _, path := range m.paths {
		places = append(places, mountPlace{workload: workload, path: path})
	}
	return places
}

func remountsOf(e facts.Step) remounts {
	r := remounts{previous: mountsIn(e.Previous), current: mountsIn(e.Manifest), rendered: e.Manifest.ByRef(), fresh: map[mountPlace]mount{}}
	existed, had := e.Previous.ByRef(), map[[2]timeline.Ref]bool{}
	for _, m := range r.previous {
		had[[2]timeline.Ref{m.workload.Ref, m.firstClaim()}] = true
	}
	for _, m := range slices.Backward(r.current) {
		if had[[2]timeline.Ref{m.workload.Ref, m.firstClaim()}] {
			continue
		}
		for _, place := range m.places(existed[m.workload.Ref].Ref) {
			r.fresh[place] = m
		}
	}
	return r
}

// successor finds the mount that has taken the place of one of the previous release: in the same workload, or in one that replaces it.
func (r remounts) successor(old mount) (mount, bool) {
	for _, place := range old.places(r.rendered[old.workload.Ref].Ref) {
		if next, found := r.fresh[place]; found {
			return next, true
		}
	}
	return mount{}, false
}

// abandoned lists the mounts of the previous release whose claims nothing in this one mounts, one for each claim.
func (r remounts) abandoned() []mount {
	taken := map[timeline.Ref]bool{}
	for _, m := range r.current {
		taken[m.firstClaim()] = true
	}
	return slices.DeleteFunc(slices.Clone(r.previous), func(old mount) bool {
		known := taken[old.firstClaim()]
		taken[old.firstClaim()] = true
		return known || old.workload.Fields["spec.replicas"] == "0" && old.isTemplate
	})
}

// mayRemount spares the reading of every pod spec in a step that removes no object, and changes no claim of a workload.
func mayRemount(p facts.Prediction) bool {
	return upgrades(p.Step) && (len(departed(p.Step)) > 0 || slices.ContainsFunc(p.Updates(), func(u facts.Update) bool {
		return !slices.Equal(u.Old.Needs, u.New.Needs) || u.New.Ref.Kind() == "StatefulSet" && len(p.Changes(u, "spec.volumeClaimTemplates")) > 0
	}))
}
