package run

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/analysis/recording"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
)

// jsonString lets a status be redacted and stay JSON, even if a Secret's value is also one of its numbers.
var jsonString = regexp.MustCompile(`"(\\.|[^"\\])*"`)

// Recording is the run, which must have had no error, in a form that tests can replay. It holds no Secret's value.
func (r *Run) Recording() recording.Recording {
	saved := recording.Recording{Scenario: r.Plan.Name, ScenarioDigest: r.Plan.Digest, Engine: r.EngineID.String(), EngineVersion: r.Engine.Traits().Version}
	for i, taken := range r.Steps {
		step := recording.Step{Action: r.Plan.Steps[i].Action, Outline: taken.Timeline().Outline()}
		for at, line := range step.Outline {
			step.Outline[at] = strings.ReplaceAll(line, r.id, "NAMESPACE")
		}
		for _, status := range taken.Outcome.Statuses {
			step.Statuses = append(step.Statuses, json.RawMessage(jsonString.ReplaceAllStringFunc(string(status), r.Redact)))
		}
		if taken.Outcome.Unsupported+taken.Skipped == "" {
			redacted := taken.Evidence.MapText(r.Redact)
			redacted.Earlier = nil
			for _, objects := range []*manifest.Manifest{&redacted.Manifest, &redacted.Previous, &redacted.Unrendered} {
				*objects = r.recordable(*objects)
			}
			step.Evidence = &redacted
		}
		saved.Steps = append(saved.Steps, step)
	}
	return saved
}

// recordable is a copy of a manifest without Secrets' values, and with long texts cut short.
func (r *Run) recordable(objects manifest.Manifest) manifest.Manifest {
	const longest = 1024
	objects = slices.Clone(objects)
	for i, object := range objects {
		body := withoutSecretData(object)
		mapTexts(body, func(text string) string {
			text = r.Redact(text)
			return text[:min(len(text), longest)]
		})
		objects[i].Issues = slices.Clone(object.Issues)
		for at := range objects[i].Issues {
			issue := &objects[i].Issues[at]
			issue.Problem, issue.Fix = r.Redact(issue.Problem), r.Redact(issue.Fix)
		}
		objects[i].Body = &unstructured.Unstructured{Object: body}
	}
	return objects
}
