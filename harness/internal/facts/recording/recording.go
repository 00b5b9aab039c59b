// Package recording saves what a real engine did, so that tests can replay it with no cluster.
// The format is internal, and may change with any release.
package recording

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Recording is one run.
type Recording struct {
	Scenario       string `json:"scenario"`
	ScenarioDigest string `json:"scenarioDigest"`
	Engine         string `json:"engine"`
	EngineVersion  string `json:"engineVersion"`
	Steps          []Step `json:"steps"`
}

// Step is one step of it.
type Step struct {
	Action result.Action `json:"action"`
	// Outline is the order of the events that the engine decided. NAMESPACE stands for the run's own in a name.
	Outline []string `json:"outline"`
	// Statuses are the states that the engine's own resource went through.
	Statuses []json.RawMessage `json:"statuses,omitempty"`
	// Evidence is nil for a step that was not judged. It leaves out the events of earlier steps, which Read puts back.
	Evidence *facts.Evidence `json:"evidence,omitempty"`
}

// FileName is the name of a run's recording.
func FileName(scenario, engine string) string { return scenario + "." + engine + ".json" }

// An entry of a list of objects starts a line, which keeps a file small and its changes readable.
var entryStart = regexp.MustCompile(`([\[,])(\{"(?:action|seconds|ref|handled|conditions)":)`)

// Write saves a recording in a folder, in the place of any earlier one of the same run.
func Write(folder string, r Recording) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, FileName(r.Scenario, r.Engine)), entryStart.ReplaceAll(encoded.Bytes(), []byte("$1\n$2")), 0o644)
}

// Read loads a recording.
func Read(files fs.FS, name string) (Recording, error) {
	var r Recording
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return r, fmt.Errorf("%s: %w", name, err)
	}
	var earlier timeline.Timeline
	for _, step := range r.Steps {
		if step.Evidence != nil {
			restoreFields(step.Evidence.Manifest, step.Evidence.Previous, step.Evidence.Unrendered)
			step.Evidence.Earlier = earlier
			earlier = append(earlier[:len(earlier):len(earlier)], step.Evidence.Events...)
		}
	}
	return r, nil
}

func restoreFields(manifests ...manifest.Manifest) {
	for _, objects := range manifests {
		for i := range objects {
			objects[i].Body = cmp.Or(objects[i].Body, &unstructured.Unstructured{})
			objects[i].Fields = manifest.FieldsOf(objects[i].Body.Object)
		}
	}
}
