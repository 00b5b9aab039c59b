package chart

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
)

// markVersionLabels notes the labels into which the chart copies its version with any + still in it.
// It renders once more, with build metadata in the version, but only if some label holds the version at all.
func (r Release) markVersionLabels(objects manifest.Manifest, cluster Capabilities) {
	version, _, _ := strings.Cut(r.Chart.Version, "+")
	if !slices.ContainsFunc(objects, func(o manifest.Object) bool { return len(labelsWith(o, version)) > 0 }) {
		return
	}
	version += "+0123456789ab"
	var err error
	if r.Chart, err = r.Chart.WithVersion(version); err != nil {
		return
	}
	// If the chart does not render with that version, nothing is known of its labels.
	built, _ := r.Render(cluster)
	for i := range objects {
		twin, _ := objects.Counterpart(i, built)
		objects[i].VersionLabels = labelsWith(twin, version)
	}
}

func labelsWith(o manifest.Object, text string) (keys []string) {
	for _, label := range o.Fields.Labels() {
		if strings.Contains(label.Value, text) && !slices.Contains(keys, label.Key) {
			keys = append(keys, label.Key)
		}
	}
	return keys
}
