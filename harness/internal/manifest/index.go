package manifest

import "github.com/seatrial/seatrial/harness/timeline"

// ByRef maps each reference to the object that Find would give, for a caller that looks up many.
func (m Manifest) ByRef() map[timeline.Ref]Object {
	index := make(map[timeline.Ref]Object, len(m))
	for _, object := range m {
		if _, known := index[object.Ref]; !known {
			index[object.Ref] = object
		}
	}
	return index
}
