package run

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
	"github.com/seatrial/seatrial/harness/result"
)

// locate gives the findings of the steps that were taken their lines.
func (r *Run) locate(steps []result.Step) {
	if !slices.ContainsFunc(steps, func(step result.Step) bool { return len(step.Findings) > 0 }) {
		return
	}
	// standing is the map of the release that the last deployment left.
	var standing *sourcemap.Map
	for i, taken := range r.Steps {
		planned, e := r.Script.Steps[i], taken.Evidence
		if steps[i].Status != result.Judged {
			continue
		}
		own, helms := standing, standing
		if planned.Chart != nil && lifecycle.Deploys(planned.Action) {
			renderer := r.renderer(planned)
			own, helms = renderer.SourceMap(), renderer.AsHelm().SourceMap()
		}
		steps[i].Findings = sourcemap.Locate(steps[i].Findings, sourcemap.Traced{Objects: e.Manifest, Sources: own},
			sourcemap.Traced{Objects: e.Unrendered, Sources: helms}, sourcemap.Traced{Objects: e.Previous, Sources: standing})
		if planned.Action.ByEngine() {
			standing = own
		}
	}
}
