// Package result holds what seatrial found: claims, reality and findings.
// A Report, marshalled as JSON, is the file that --report-json writes.
package result

import (
	"slices"

	"github.com/seatrial/seatrial/harness/timeline"
)

// SchemaVersion is the version of the JSON report that this release writes.
const SchemaVersion = 1

// Report is the outcome of a set of runs.
type Report struct {
	SchemaVersion int `json:"schemaVersion"`
	// Kind is empty in a report that was stored before reports stated it.
	Kind Kind `json:"kind,omitempty"`
	// FailOn is the least severity that fails a run. A report of scenarios has none.
	FailOn Severity `json:"failOn,omitempty"`
	// Notes say what was chosen or left out before any run.
	Notes []string `json:"notes,omitempty"`
	// Kubernetes is the version of the cluster.
	Kubernetes string `json:"kubernetes,omitempty"`
	// Context is the kubectl context that seatrial diagnose read. Only its reports have one.
	Context string `json:"context,omitempty"`
	// Interrupted marks a partial report.
	Interrupted bool  `json:"interrupted,omitempty"`
	Runs        []Run `json:"runs"`
	// Coverage has an entry for each chart that --explore searched.
	Coverage []Coverage `json:"coverage,omitempty"`
}

// Run is one scenario on one engine.
type Run struct {
	Scenario string `json:"scenario"`
	// ScenarioDigest covers the scenario's charts, values and actions, not its expectations.
	ScenarioDigest string `json:"scenarioDigest,omitempty"`
	// Chart and ValuesFile say what seatrial check ran: the chart as it was named, and a file of its ci/ folder.
	Chart      string `json:"chart,omitempty"`
	ValuesFile string `json:"valuesFile,omitempty"`
	// UpgradeFrom is set if the run installs an earlier chart first. It is that chart's version, or else the argument that named it.
	UpgradeFrom string `json:"upgradeFrom,omitempty"`
	// ChartFolder is where the chart's templates are, if it is a folder: from GitHub's workspace, else from the working directory.
	ChartFolder string `json:"chartFolder,omitempty"`
	// DefinedIn is the user's file that names the chart or sets its values, from the same place: a GitOps definition, an archive or a values file.
	DefinedIn string `json:"definedIn,omitempty"`
	// Kubernetes is set in a merged report, whose runs need not share a version.
	Kubernetes string `json:"kubernetes,omitempty"`
	// Repeat counts from 1, in a report with several of the same run.
	Repeat int `json:"repeat,omitempty"`
	// Rerun is a command that makes this run again.
	Rerun string `json:"rerun,omitempty"`
	// Artifacts is the folder in which a failed run saved its manifests, events and logs.
	Artifacts string `json:"artifacts,omitempty"`
	// StandIn marks a run in which the chart's programs were replaced, and so not tested.
	StandIn bool `json:"standIn,omitempty"`
	// Skipped says why no step was taken.
	Skipped string `json:"skipped,omitempty"`
	// Engine is the engine that really ran, with its options.
	Engine        string `json:"engine"`
	EngineVersion string `json:"engineVersion"`
	// EngineNote says why Engine stands in for the one that the scenario lists.
	EngineNote string `json:"engineNote,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	// Kept marks a run whose namespace was left in the cluster.
	Kept bool `json:"kept,omitempty"`
	// Error is a fault of the harness or its surroundings. No expectation matches one.
	Error string `json:"error,omitempty"`
	Steps []Step `json:"steps"`
}

// Passed reports whether the run was made, had no error, and met every expectation.
func (r Run) Passed() bool {
	return r.Error == "" && r.Skipped == "" && !slices.ContainsFunc(r.Steps, func(s Step) bool { return len(s.Misses) > 0 })
}

// Step is one action of a run. Only a judged step has a claim or a reality.
type Step struct {
	Action Action `json:"action"`
	// Name is set for a step that has one, such as seed or verify.
	Name string `json:"name,omitempty"`
	// Recovers marks a step that seatrial check took because the upgrade went wrong.
	Recovers bool `json:"recovers,omitempty"`
	// Engine is set if the step was taken by another engine than the run's.
	Engine string `json:"engine,omitempty"`
	Status Status `json:"status"`
	// Claim is empty for an action that no engine takes part in.
	Claim   Claim   `json:"claim,omitempty"`
	StuckBy StuckBy `json:"stuckBy,omitempty"`
	// EndedEarly marks a step that patience ended before its time-out, whatever its claim.
	EndedEarly bool `json:"endedEarly,omitempty"`
	// Reality is empty for a patch, a scale or a delete, which ends with its write, and for the seed and verify of seatrial check.
	Reality Reality `json:"reality,omitempty"`
	// Recheck is set where a scenario asks for durable health, and the release became healthy.
	Recheck *Recheck `json:"recheck,omitempty"`
	// Seconds is the time to the claim, or the time that the action took.
	Seconds float64 `json:"seconds"`
	// Message holds the engine's own words, or the reason for a status other than Judged.
	Message  string    `json:"message,omitempty"`
	Findings []Finding `json:"findings"`
	Misses   []Miss    `json:"misses,omitempty"`
	// Note says what seatrial did in the engine's place.
	Note string `json:"note,omitempty"`
	// Requests has an entry for each port of the release's Services, if the step counted them.
	Requests []Requests `json:"requests,omitempty"`
	// Volumes has one for each folder that an earlier step marked, in each pod that runs.
	Volumes []Volume `json:"volumes,omitempty"`
	// Predictions are what seatrial check foresaw of the step. They neither pass nor fail it.
	Predictions []Prediction `json:"predictions,omitempty"`
	// Plan is what the step would do. Only seatrial plan makes one.
	Plan *Plan `json:"plan,omitempty"`
	// Rendered lists the objects of the engine's manifest, hooks too.
	Rendered []timeline.Ref `json:"rendered,omitempty"`
	// Present lists the objects that existed when the step was judged.
	Present  []timeline.Ref    `json:"present,omitempty"`
	Timeline timeline.Timeline `json:"timeline,omitempty"`
}

// WentWrong reports whether the step failed, was stuck, or left the release unhealthy.
func (s Step) WentWrong() bool {
	return s.Claim == Failed || s.Claim == Stuck || s.Reality == Unhealthy
}

// Recheck is a second look at a release that was healthy.
type Recheck struct {
	// After is the number of seconds between the two looks.
	After   float64 `json:"after"`
	Reality Reality `json:"reality"`
	// BackOffAgo is the number of seconds since a container last restarted or was in back-off. It is nil if none ever did.
	BackOffAgo *float64 `json:"backOffAgo,omitempty"`
}

// Finding is a named cause.
type Finding struct {
	ID        string         `json:"id"`
	Severity  Severity       `json:"severity"`
	Objects   []timeline.Ref `json:"objects"`
	Category  Category       `json:"category,omitempty"`
	Certainty Certainty      `json:"certainty,omitempty"`
	// Cause is a key of what is wrong. It is the same whatever the engine, the step, the run's namespace and the wording.
	// Compare it whole: its form may change.
	Cause string `json:"cause,omitempty"`
	// Template is the chart's file behind the first object, from the chart's root.
	Template string `json:"template,omitempty"`
	Basis    Basis  `json:"basis,omitempty"`
	// Locations point into the chart's source. The first is the place to change.
	Locations []Location `json:"locations,omitempty"`
	// Values say where the values that decide it are set, those that fill a field before those that switch it on. They hold no value.
	Values   []ValueLocation `json:"values,omitempty"`
	Message  string          `json:"message"`
	Evidence []string        `json:"evidence,omitempty"`
	Fix      string          `json:"fix"`
	// Blocks marks a cause that keeps a wait from ending.
	Blocks bool `json:"blocks,omitempty"`
	// Refines holds the ID of the finding that this one is a kind of, if there is one. What names that parent covers this one too.
	Refines []string `json:"refines,omitempty"`
	// Accepted is the reason for which the config of seatrial check accepts the finding.
	Accepted string `json:"accepted,omitempty"`
	// Earlier marks a fault of the chart that the run upgrades from. It fails nothing.
	Earlier bool `json:"earlier,omitempty"`
	// With is set if the run's own values do not show the finding, and --explore found some that do.
	With *Trigger `json:"with,omitempty"`
}

// Is reports whether the ID is that of the finding or of its parent.
func (f Finding) Is(id string) bool { return f.ID == id || slices.Contains(f.Refines, id) }

// Counts reports whether the finding bears on the verdict: nobody has accepted it, and it is not the earlier chart's.
func (f Finding) Counts() bool { return f.Accepted == "" && !f.Earlier }

// Location is a line of a template.
type Location struct {
	// File is from the chart's root. Line counts from 1.
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Text is that line.
	Text string `json:"text,omitempty"`
	// Object and Field say what the line renders. Field is empty for the object as a whole.
	Object timeline.Ref `json:"object,omitempty"`
	Field  string       `json:"field,omitempty"`
	// Packed marks a file of a dependency that is not a folder of the chart. Earlier marks a line that only the chart of an earlier step has.
	Packed  bool `json:"packed,omitempty"`
	Earlier bool `json:"earlier,omitempty"`
}

// ValueLocation is where a value is set: in a file, or by a flag.
type ValueLocation struct {
	// Key is as --set takes it, such as ingress.hosts[0].name.
	Key string `json:"key"`
	// Object is set, and Key empty, for a place that defines an object of a GitOps repository.
	Object timeline.Ref `json:"object,omitempty"`
	// Changed marks a place that differs from the release which is upgraded.
	Changed bool `json:"changed,omitempty"`
	// File is as the user named it, or as a report names the chart's folder. Line counts from 1, and is 0 if it could not be told.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// RepositoryFile is File from the same place as Run.ChartFolder. It is empty for a file that is not in the repository.
	RepositoryFile string `json:"repositoryFile,omitempty"`
	// Flag is such as --set.
	Flag string `json:"flag,omitempty"`
	// Default marks a values.yaml of the chart or of a subchart. Packed marks a file of an archive, named from the chart's root.
	Default bool `json:"default,omitempty"`
	Packed  bool `json:"packed,omitempty"`
}

// Prediction is a finding that was foreseen, and what became of it.
type Prediction struct {
	ID       string         `json:"id"`
	Severity Severity       `json:"severity"`
	Objects  []timeline.Ref `json:"objects"`
	// Confirmed is nil if the run could not tell: the step was not judged, or a stand-in replaced the program at issue.
	Confirmed *bool `json:"confirmed,omitempty"`
}

// Miss is an expectation that a step did not meet.
type Miss struct {
	// Key is the expectation's key in the scenario file.
	Key      string `json:"key"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Timeline holds the events that bear on it.
	Timeline timeline.Timeline `json:"timeline,omitempty"`
}
