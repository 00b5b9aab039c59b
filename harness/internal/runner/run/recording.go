package run

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/facts/recording"
)

// Recording is the run, which must have had no error, in a form that tests can replay. It holds no credential.
// It has the live objects only if Records was set.
func (r *Run) Recording() recording.Recording {
	saved := recording.Recording{
		Scenario: r.Script.Name, ScenarioDigest: r.Script.Digest,
		Engine: r.EngineID.String(), EngineVersion: r.Engine.Traits().Version,
		Namespace: r.Namespace, ClusterScoped: r.clusterScopedKinds(),
	}
	capture := recording.NewCapture(&r.secrets)
	holder := r.Script.FirstEngine(r.EngineID)
	for i, taken := range r.Steps {
		planned := r.Script.Steps[i]
		step := recording.Step{Action: planned.Action, Outline: taken.Timeline().Outline()}
		if planned.Action.ByEngine() && taken.Skipped == "" {
			holder = planned.EngineOr(r.EngineID)
		}
		if !holder.Equal(r.EngineID) {
			step.Engine = holder.String()
		}
		for at, line := range step.Outline {
			step.Outline[at] = r.secrets.Name(strings.ReplaceAll(line, r.id, "NAMESPACE"))
		}
		for _, status := range taken.Outcome.Statuses {
			step.Statuses = append(step.Statuses, capture.Status(status))
		}
		if taken.Outcome.Unsupported == "" && taken.Skipped == "" {
			step.Observed = capture.Observed(taken.Evidence, taken.Stored)
		}
		saved.Steps = append(saved.Steps, step)
	}
	return saved
}

func (r *Run) clusterScopedKinds() []string {
	var kinds []string
	for _, taken := range r.Steps {
		for _, object := range taken.Evidence.Manifest {
			if id := r.names.Identity(object); id.Namespace == "" {
				kinds = append(kinds, id.GroupKind.String())
			}
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
