package run

import (
	"encoding/json"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/recording"
)

// Recording is the run, which must have had no error, in a form that tests can replay. It holds no Secret's value.
func (r *Run) Recording() recording.Recording {
	saved := recording.Recording{Scenario: r.Plan.Name, ScenarioDigest: r.Plan.Digest, Engine: r.EngineID.String(), EngineVersion: r.Engine.Traits().Version}
	for i, taken := range r.Steps {
		step := recording.Step{Action: r.Plan.Steps[i].Action, Outline: taken.Evidence.Events.Outline()}
		for at, line := range step.Outline {
			step.Outline[at] = strings.ReplaceAll(line, r.id, "NAMESPACE")
		}
		for _, status := range taken.Outcome.Statuses {
			step.Statuses = append(step.Statuses, json.RawMessage(r.Redact(string(status))))
		}
		if taken.Outcome.Unsupported+taken.Skipped == "" {
			redacted := taken.Evidence.MapText(r.Redact)
			redacted.Earlier = nil
			step.Evidence = &redacted
		}
		saved.Steps = append(saved.Steps, step)
	}
	return saved
}
