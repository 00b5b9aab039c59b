// Package recording saves what was observed of a real engine, so that tests can judge it again with no cluster.
//
// A file holds raw observations alone. Read derives the rest by the code that a run uses, so a change to that code rewrites no file.
package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Recording is one run.
type Recording struct {
	Scenario       string `json:"scenario"`
	ScenarioDigest string `json:"scenarioDigest"`
	Engine         string `json:"engine"`
	EngineVersion  string `json:"engineVersion"`
	// Namespace is the release's. ClusterScoped lists the rendered kinds that have none, as Kind.group.
	Namespace     string   `json:"namespace"`
	ClusterScoped []string `json:"clusterScoped,omitempty"`
	Steps         []Step   `json:"steps"`
}

// Step is one step of it.
type Step struct {
	Action result.Action `json:"action"`
	// Engine is set if another than the run's own had the release.
	Engine string `json:"engine,omitempty"`
	// Outline is the order of the events that the engine decided. NAMESPACE stands for the run's own in a name.
	Outline []string `json:"outline"`
	// Statuses are the states that the engine's own resource went through.
	Statuses []json.RawMessage `json:"statuses,omitempty"`
	// Observed is nil for a step that was not judged.
	Observed *Observed `json:"evidence,omitempty"`
	// Evidence is what Read derives from Observed.
	Evidence *facts.Evidence `json:"-"`
}

// Observed is what a step was told and what it saw. A field means what that of its name in facts.Evidence does.
type Observed struct {
	Manifest   []Rendered `json:"manifest,omitempty"`
	Previous   []Rendered `json:"previous,omitempty"`
	Unrendered []Rendered `json:"unrendered,omitempty"`

	Claim     result.Claim   `json:"claim,omitempty"`
	StuckBy   result.StuckBy `json:"stuckBy,omitempty"`
	Message   string         `json:"message,omitempty"`
	Warnings  []string       `json:"warnings,omitempty"`
	Undone    bool           `json:"undone,omitempty"`
	OutOfSync []timeline.Ref `json:"outOfSync,omitempty"`

	Events timeline.Timeline `json:"events,omitempty"`
	// Objects are the live ones at the end of the step, in the order of their creation.
	Objects    []observe.Stored `json:"objects,omitempty"`
	Unassigned []string         `json:"unassigned,omitempty"`

	PodSecurity map[string]apiserver.PodSecurity `json:"podSecurity,omitempty"`

	Requests []result.Requests `json:"requests,omitempty"`
	Volumes  []result.Volume   `json:"volumes,omitempty"`

	// These tell of what the run itself did to the release.
	Edits        []state.Edit        `json:"edits,omitempty"`
	Placeholders []state.Placeholder `json:"placeholders,omitempty"`
	Unserved     []state.Unserved    `json:"unserved,omitempty"`
	HandOver     *facts.HandOver     `json:"handOver,omitempty"`
	Interruption *facts.Interruption `json:"interruption,omitempty"`
	Reinstalled  string              `json:"reinstalled,omitempty"`

	Began       float64 `json:"began"`
	Claimed     float64 `json:"claimed,omitempty"`
	WatchedFrom float64 `json:"watchedFrom,omitempty"`
	HealthyAt   float64 `json:"healthyAt,omitempty"`
	Now         float64 `json:"now"`

	StandIn         bool           `json:"standIn,omitempty"`
	Unready         []timeline.Ref `json:"unready,omitempty"`
	ExternalWriters bool           `json:"externalWriters,omitempty"`
	Timeout         float64        `json:"timeout"`
	Patience        float64        `json:"patience,omitempty"`
	Patient         bool           `json:"patient,omitempty"`
	DefaultPatience bool           `json:"defaultPatience,omitempty"`
}

// FileName is the name of a run's recording.
func FileName(scenario, engine string) string { return scenario + "." + engine + ".json" }

// An entry of a list of objects starts a line, which keeps a file small and its changes readable.
var entryStart = regexp.MustCompile(`([\[,])(\{"(?:action|seconds|template|body|handled)":)`)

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
	text := entryStart.ReplaceAll(encoded.Bytes(), []byte("$1\n$2"))
	return os.WriteFile(filepath.Join(folder, FileName(r.Scenario, r.Engine)), text, 0o644)
}

// Read loads a recording, and derives the evidence of each step.
func Read(files fs.FS, name string) (Recording, error) {
	var r Recording
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return r, err
	}
	if err = json.Unmarshal(data, &r); err == nil {
		err = r.derive()
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w", name, err)
	}
	return r, nil
}
