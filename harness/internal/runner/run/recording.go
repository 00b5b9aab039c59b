package run

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// Recording is the run, which must have had no error, in a form that tests can replay. It holds no credential.
func (r *Run) Recording() recording.Recording {
	saved := recording.Recording{Scenario: r.Script.Name, ScenarioDigest: r.Script.Digest, Engine: r.EngineID.String(), EngineVersion: r.Engine.Traits().Version}
	for i, taken := range r.Steps {
		step := recording.Step{Action: r.Script.Steps[i].Action, Outline: taken.Timeline().Outline()}
		for at, line := range step.Outline {
			step.Outline[at] = r.secrets.Name(strings.ReplaceAll(line, r.id, "NAMESPACE"))
		}
		for _, status := range taken.Outcome.Statuses {
			step.Statuses = append(step.Statuses, r.recordableStatus(status))
		}
		if taken.Outcome.Unsupported+taken.Skipped == "" {
			redacted := taken.Evidence.MapText(r.secrets.Foreign)
			redacted.Earlier, redacted.Events, redacted.Live = nil, r.secrets.Timeline(taken.Evidence.Events), r.recordableState(redacted.Live)
			for _, objects := range []*manifest.Manifest{&redacted.Manifest, &redacted.Previous, &redacted.Unrendered} {
				*objects = r.recordable(*objects)
			}
			step.Evidence = &redacted
		}
		saved.Steps = append(saved.Steps, step)
	}
	return saved
}

// recordable is a copy of a manifest without credentials, and with long texts cut short.
func (r *Run) recordable(objects manifest.Manifest) manifest.Manifest {
	objects = slices.Clone(objects)
	for i, object := range objects {
		body := r.secrets.Tree(object.Body.Object)
		cutTexts(body)
		objects[i].Issues = slices.Clone(object.Issues)
		for at := range objects[i].Issues {
			issue := &objects[i].Issues[at]
			issue.Problem, issue.Fix = r.secrets.Sentence(issue.Problem), r.secrets.Sentence(issue.Fix)
		}
		objects[i].Body = &unstructured.Unstructured{Object: body}
	}
	return objects
}

// cutTexts shortens the long texts of a JSON tree, in place.
func cutTexts(tree any) any {
	const longest = 1024
	switch tree := tree.(type) {
	case string:
		return tree[:min(len(tree), longest)]
	case map[string]any:
		for key, child := range tree {
			tree[key] = cutTexts(child)
		}
	case []any:
		for i, child := range tree {
			tree[i] = cutTexts(child)
		}
	}
	return tree
}

var jsonString = regexp.MustCompile(`"(\\.|[^"\\])*"`)

// recordableState is a copy without the credentials that were put into names and labels.
func (r *Run) recordableState(live state.Snapshot) (safe state.Snapshot) {
	encoded, _ := json.Marshal(live) // it is plain data, and stays JSON
	_ = json.Unmarshal([]byte(jsonString.ReplaceAllStringFunc(string(encoded), r.secrets.Name)), &safe)
	return safe
}

// recordableStatus is null for a status that is no JSON object.
func (r *Run) recordableStatus(status json.RawMessage) json.RawMessage {
	var tree map[string]any
	_ = json.Unmarshal(status, &tree)
	encoded, _ := json.Marshal(r.secrets.Tree(tree)) // it came from JSON
	return encoded
}
