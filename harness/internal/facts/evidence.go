package facts

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Evidence is all that is known of one step at one moment. Times are in seconds; moments count from the start of the run.
type Evidence struct {
	Action result.Action   `json:"action"`
	Order  lifecycle.Order `json:"order"`
	// Manifest is the engine's current one, and Previous the one before this step. For an apply, Manifest is what was applied.
	Manifest manifest.Manifest `json:"manifest,omitempty"`
	Previous manifest.Manifest `json:"previous,omitempty"`

	// Namespace is the release's. Supplied lists the objects that prerequisites and earlier actions put beside the release.
	// Both are set only for a step that has not been taken.
	Namespace string            `json:"-"`
	Supplied  manifest.Manifest `json:"-"`
	// Placed marks a Namespace that the user has named.
	Placed bool `json:"-"`
	// UntouchedCRDs lists the CRDs that the cluster has, and that the step leaves as they are.
	UntouchedCRDs manifest.Manifest `json:"-"`

	// PodSecurity is what each namespace enforced at the end of the step. The release's own is also under the empty name.
	// For a step that has not been taken it is the least that each enforces, whatever the objects say.
	PodSecurity map[string]apiserver.PodSecurity `json:"podSecurity,omitempty"`

	// Retires marks an uninstall that a change to a GitOps repository brings about, so that what it deletes is a loss.
	Retires bool `json:"retires,omitempty"`
	// Unrendered lists the objects that Helm renders for this step, and that the engine's manifest lacks.
	Unrendered manifest.Manifest `json:"unrendered,omitempty"`

	// Claim is empty while the engine is at work, and for an action on the cluster.
	Claim     result.Claim   `json:"claim,omitempty"`
	StuckBy   result.StuckBy `json:"stuckBy,omitempty"`
	Message   string         `json:"message,omitempty"`
	Warnings  []string       `json:"warnings,omitempty"`
	Undone    bool           `json:"undone,omitempty"`
	OutOfSync []timeline.Ref `json:"outOfSync,omitempty"`

	// Earlier holds the events of earlier steps, and Events this step's.
	Earlier timeline.Timeline `json:"earlier,omitempty"`
	Events  timeline.Timeline `json:"events,omitempty"`
	Live    state.Snapshot    `json:"live,omitempty"`
	// Implied is what the statuses of a live release show in the place of warnings, which expire.
	Implied Symptoms `json:"-"`
	// Drifted lists the fields in which each live object is not as the manifest has it.
	Drifted map[timeline.Ref][]string `json:"drifted,omitempty"`
	// Stored holds the live form of objects, Secrets' values too. It is sure to have only those that were refused or are out of sync.
	Stored map[timeline.Ref]*unstructured.Unstructured `json:"-"`
	// Edits are this step's edit, or else the earlier ones that stand or that this step has undone.
	Edits []state.Edit `json:"edits,omitempty"`
	// Unassigned lists those of SilentAddresses that no Service of the cluster has.
	Unassigned []string `json:"unassigned,omitempty"`

	// Requests says how the Services answered, and Volumes which marks the pods still have. Both are set as the step ends.
	Requests []result.Requests `json:"requests,omitempty"`
	Volumes  []result.Volume   `json:"volumes,omitempty"`
	// Reinstalled is what the engine said of the upgrade that failed, if this install takes its place.
	Reinstalled string `json:"reinstalled,omitempty"`

	// StandIn marks a run whose programs were replaced. Placeholders are what this step was given in the place of their work.
	StandIn      bool                `json:"standIn,omitempty"`
	Placeholders []state.Placeholder `json:"placeholders,omitempty"`
	Unserved     []state.Unserved    `json:"unserved,omitempty"`
	// Unready lists workloads that stay so by design.
	Unready []timeline.Ref `json:"unready,omitempty"`
	// ExternalWriters marks a step in which something that the recorder does not see may yet act, so that nothing can be proved.
	ExternalWriters bool `json:"externalWriters,omitempty"`

	Began float64 `json:"began"`
	// Claimed is when the engine answered, or the action on the cluster was done.
	Claimed float64 `json:"claimed,omitempty"`
	// WatchedFrom is when the watch for late crashes began. From then on, a container that exits makes the release unhealthy.
	WatchedFrom float64 `json:"watchedFrom,omitempty"`
	// HealthyAt is when the release was found healthy, if it was watched beyond that.
	HealthyAt float64 `json:"healthyAt,omitempty"`
	Now       float64 `json:"now"`

	Timeout float64 `json:"timeout"`
	// Patience is off at zero. Patient turns it off, and proofs too.
	Patience float64 `json:"patience,omitempty"`
	Patient  bool    `json:"patient,omitempty"`
	// DefaultPatience marks one that nobody asked for, which runs out only if more time cannot help.
	DefaultPatience bool `json:"defaultPatience,omitempty"`

	// HandOver is set for a step in which the engine takes the release over from another, and for its later ones.
	HandOver *HandOver `json:"handOver,omitempty"`
	// Interruption is set for a step whose first try was killed.
	Interruption *Interruption `json:"interruption,omitempty"`
	// Record is set for a live release, which nobody has watched.
	Record *Record `json:"record,omitempty"`

	// Control is what a run that does not wait for readiness showed of the same step.
	Control Control `json:"control,omitempty"`
}

// Deploys reports whether the step is an engine's attempt to make the manifest so.
func (e Evidence) Deploys() bool { return e.Action == result.Install || e.Redeploys() }

// Redeploys reports whether the step deploys over an earlier release.
func (e Evidence) Redeploys() bool {
	return e.Action == result.Upgrade || e.Action == result.Redeploy || e.Action == result.Rollback || e.Action == result.Interrupt
}

// Answered reports whether the action is over.
func (e Evidence) Answered() bool { return e.Claim != "" || !e.Action.ByEngine() }

// Refused reports whether the engine has given a claim other than success.
func (e Evidence) Refused() bool { return e.Claim == result.Failed || e.Claim == result.Stuck }

// MapText is a copy in which every text that came from the cluster or the engine has gone through change.
func (e Evidence) MapText(change func(string) string) Evidence {
	e.Message, e.Reinstalled = change(e.Message), change(e.Reinstalled)
	if e.HandOver != nil {
		e.HandOver = new(*e.HandOver)
		e.HandOver.Refusal = change(e.HandOver.Refusal)
	}
	if e.Interruption != nil {
		e.Interruption = new(*e.Interruption)
		e.Interruption.Refusal, e.Interruption.NotFreed = change(e.Interruption.Refusal), change(e.Interruption.NotFreed)
	}
	e.Warnings = slices.Clone(e.Warnings)
	for i, warning := range e.Warnings {
		e.Warnings[i] = change(warning)
	}
	for _, events := range []*timeline.Timeline{&e.Earlier, &e.Events} {
		*events = slices.Clone(*events)
		for i := range *events {
			(*events)[i].Message = change((*events)[i].Message)
		}
	}
	return e
}

// DriftFrom lists the fields in which each live object is not as the manifest has it. It leaves out hooks.
// The live content holds Secrets' values, so the evidence keeps only this result, as Drifted.
func (e Evidence) DriftFrom(live map[timeline.Ref]manifest.Fields) map[timeline.Ref][]string {
	drift := map[timeline.Ref][]string{}
	for _, object := range e.Manifest {
		stored := live[object.Ref]
		if stored == nil || e.Order.IsHook(object) {
			continue
		}
		if paths := object.Fields.Drifted(stored); len(paths) > 0 {
			drift[object.Ref] = paths
		}
	}
	return drift
}

// StoredAmong gives Stored. It leaves out CRDs, of which only the metadata may have been read.
func StoredAmong(live []*unstructured.Unstructured, names *manifest.Names) map[timeline.Ref]*unstructured.Unstructured {
	stored := map[timeline.Ref]*unstructured.Unstructured{}
	for _, object := range live {
		if ref := names.Ref(manifest.IdentityOf(object)); !IsCRD(ref) {
			stored[ref] = object
		}
	}
	return stored
}

// Prediction is all that is known of a step that has not been taken. Of its Evidence, only these are set:
// Action, Order, Namespace, Placed, Supplied, UntouchedCRDs, Manifest, Previous, Unrendered, StandIn, Unready, Timeout, Unserved, HandOver,
// Interruption, PodSecurity and Retires, and for a live release Stored.
//
// Manifest is rendered as the engine would render it for this step, with lookup seeing what earlier steps made, if the engine has lookup.
// For a test or an uninstall it is the release as it stands. No rule is asked about a step that the engine would skip.
type Prediction struct {
	Step
	Semantics lifecycle.Semantics
	// Kubernetes is the version of the cluster, such as v1.34.3. It is empty if that is not known.
	Kubernetes string
	// Leftovers lists what earlier steps left that Previous lacks or holds as hooks: hooks that no policy deleted, and kept objects.
	Leftovers manifest.Manifest
	// Before is the release's previous deployment, if it has one, and HandEdits are those that were made since.
	Before    *Prediction
	HandEdits []HandEdit
	// SuppliedBefore is what Supplied was at that deployment.
	SuppliedBefore manifest.Manifest
	// LiveRelease is set if the step starts from a release in somebody's cluster.
	LiveRelease *LiveRelease
	// WithBuildMetadata is the install as it would render if the chart's version had a +. It is set for an engine that adds one for some sources.
	WithBuildMetadata manifest.Manifest
	// SameChart marks a step whose templates and values are those of the step before. The chart's version may differ.
	SameChart bool
	// ReleaseSize estimates the size of the Secret in which Helm would store the release, in bytes. It is 0 where that is far below any limit.
	ReleaseSize int
}
