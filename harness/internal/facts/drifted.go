package facts

import (
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// DriftFrom lists the fields in which each live object is not as the manifest has it. It leaves out hooks.
// The live content holds Secrets' values, so the evidence keeps only this result, as Drifted.
func (e Evidence) DriftFrom(live map[timeline.Ref]manifest.Fields) map[timeline.Ref][]string {
	drift := map[timeline.Ref][]string{}
	for _, object := range e.Manifest {
		stored := live[object.Ref]
		if stored == nil || e.Order.IsHook(object) {
			continue
		}
		if paths := object.Fields.Drifted(stored); len(paths) > 0 {
			drift[object.Ref] = paths
		}
	}
	return drift
}
