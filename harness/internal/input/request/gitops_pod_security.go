package request

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// podSecurityOf gives what the repository enforces in each namespace that a release writes in, by the names that Script.Enforce takes.
// A namespace that the chart renders has the chart's labels.
func (c *Prepared) podSecurityOf(r *release.Release, rendered manifest.Manifest) map[string]apiserver.PodSecurity {
	all := map[string]apiserver.PodSecurity{}
	for _, object := range rendered {
		name := cmp.Or(object.Body.GetNamespace(), r.Namespace)
		if _, inChart := rendered.Find(timeline.NewRef("Namespace", name)); inChart || !object.MakesPods() {
			continue
		}
		enforced, err := r.PodSecurity(name)
		if err != nil {
			c.Note("Warning: %s is checked with no level of Pod Security, since %v.", r.Name, err)
		}
		if name == r.Namespace {
			name = "" // --namespace and a rule move it
		}
		all[name] = enforced
	}
	return all
}

// enforcesAlike reports whether two commits give a release's own namespace the same level.
func enforcesAlike(now, earlier *release.Release) bool {
	one, _ := now.PodSecurity("") // its trials tell of a mistake
	other, _ := earlier.PodSecurity("")
	return one == other
}
