package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// place is a field of a rendered object.
type place struct {
	object manifest.Object
	field  string
}

// mistakes gathers the places of each mistake, in the order in which they come. One helper often makes the same mistake in every object.
type mistakes[Key comparable] struct {
	keys   []Key
	places map[Key][]place
}

func (m *mistakes[Key]) add(key Key, object manifest.Object, field string) {
	if m.places == nil {
		m.places = map[Key][]place{}
	}
	if len(m.places[key]) == 0 {
		m.keys = append(m.keys, key)
	}
	m.places[key] = append(m.places[key], place{object, field})
}

// findings gives one for each mistake. Explain words it for the first place, and the other objects are added.
func (m *mistakes[Key]) findings(explain func(f rules.Finding, key Key, first manifest.Object) rules.Finding) (found []rules.Finding) {
	const mostPlaces = 10
	for _, key := range m.keys {
		var f rules.Finding
		told := map[timeline.Ref]bool{}
		for _, at := range m.places[key] {
			if !told[at.object.Ref] {
				f.Objects, told[at.object.Ref] = append(f.Objects, at.object.Ref), true
			}
			if len(f.Locations) < mostPlaces {
				f = f.At(at.object.Ref, at.field)
			}
		}
		if f = explain(f, key, m.places[key][0].object); len(f.Objects) > 1 {
			f = f.Say("The same goes for %s.", rules.Few(f.Objects[1:]))
		}
		found = append(found, f)
	}
	return found
}
