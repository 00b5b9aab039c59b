// Package causekey makes a finding's Cause. The analysis gives one to new findings, and the reports to stored ones that have none.
package causekey

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Of joins the finding's ID, its template, its objects and the field to change.
// It leaves out what may be new in each run: the run's namespace, and the name of a Job or a Pod whose template is known.
func Of(f result.Finding, namespace string) string {
	parts := []string{f.ID, f.Template}
	for _, ref := range f.Objects {
		name := string(ref)
		if f.Template != "" && manifest.RunsToEnd(ref) {
			name = ref.Kind()
		} else if namespace != "" {
			name = strings.ReplaceAll(name, namespace, "")
		}
		parts = append(parts, name)
	}
	if len(f.Locations) > 0 {
		parts = append(parts, f.Locations[0].Field)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

const random = "random values of "

// OfRandom is the cause of all that follows from the random values of one template, whatever the finding.
func OfRandom(template string) string { return random + template }

// LongRelease is the cause of all that only a long release name brings about.
const LongRelease = "long release name"

// IsShared reports whether findings of several rules and objects may have the cause.
func IsShared(cause string) bool { return strings.HasPrefix(cause, random) || cause == LongRelease }
