package analysis

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// AbsentImages is the finding for objects whose images are known not to exist, before any run.
func AbsentImages(objects manifest.Manifest, absent []string) (result.Finding, bool) {
	var f finding
	for _, object := range objects {
		if lacking := common(object.Images(), absent); len(lacking) > 0 && !slices.Contains(f.Objects, object.Ref) {
			f.Objects, f.Template = append(f.Objects, object.Ref), cmp.Or(f.Template, object.Template)
			f = f.say("%s names %s, and there is no such image.", at(object), list(slices.Compact(lacking)))
		}
	}
	return imagePull().stamp(f).Finding, len(f.Objects) > 0
}

var templateInError = regexp.MustCompile(`[\w.-]+/((?:charts/[\w.-]+/)*templates/[\w./-]*\w)`)

// Unusable is the finding for a chart that cannot be read or rendered, whatever the cluster.
func Unusable(cause error) result.Finding {
	f := about([]timeline.Ref{}...).say("%s", cause).fix("mend what this names. No engine could deploy the chart.")
	if match := templateInError.FindStringSubmatch(cause.Error()); match != nil {
		f.Template = match[1]
	}
	return invalidManifest().stamp(f).Finding
}

// NeedsControl reports whether a run that does not wait would tell more about a step.
func NeedsControl(e Evidence) bool {
	hooks, _ := e.suspectedDeadlock()
	return len(hooks) > 0 && e.Claim != ""
}
