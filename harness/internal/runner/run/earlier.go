package run

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// OnlyEarlierNeeds reports whether an image is named by the chart to upgrade from, and not by the one under test.
func (r *Run) OnlyEarlierNeeds(image string) bool {
	var earlier, later bool
	for i, step := range r.Script.Steps {
		named := slices.ContainsFunc(r.prerendered[i], func(o manifest.Object) bool { return slices.Contains(o.Images(), image) })
		earlier = earlier || named && step.Earlier
		later = later || named && !step.Earlier && step.Action != result.Rollback
	}
	return earlier && !later
}
