package apply

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/timeline"
)

// mistakes merges the findings of one mistake, which a helper often makes in every object.
type mistakes struct {
	found []rules.Finding
	byKey map[string]int
}

// add takes a finding about one field of one object. The first of a key gives the wording.
func (m *mistakes) add(key string, f rules.Finding) {
	const mostLocations = 10
	if m.byKey == nil {
		m.byKey = map[string]int{}
	}
	at, known := m.byKey[key]
	if !known {
		m.byKey[key], m.found = len(m.found), append(m.found, f)
		return
	}
	first := &m.found[at]
	first.Objects = append(first.Objects, f.Objects...)
	if len(first.Locations) < mostLocations {
		first.Locations = append(first.Locations, f.Locations...)
	}
}

// findings gives one for each mistake, in the order in which they came.
func (m *mistakes) findings() (found []rules.Finding) {
	for _, f := range m.found {
		told := map[timeline.Ref]bool{}
		f.Objects = slices.DeleteFunc(f.Objects, func(ref timeline.Ref) (again bool) {
			again, told[ref] = told[ref], true
			return again
		})
		if len(f.Objects) > 1 {
			f = f.Say("The same goes for %s.", rules.Few(f.Objects[1:]))
		}
		found = append(found, f)
	}
	return found
}
