package facts

import (
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Prediction is all that is known of a step that has not been taken. Of its Evidence, only these are set:
// Action, Order, Namespace, Supplied, Manifest, Previous, Unrendered, StandIn, Unready, Timeout, Unserved, HandOver and Interruption.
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
	// WithBuildMetadata is the install as it would render if the chart's version had a +. It is set for an engine that adds one for some sources.
	WithBuildMetadata manifest.Manifest
	// SameChart marks a step whose templates and values are those of the step before. The chart's version may differ.
	SameChart bool
	// ReleaseSize estimates the size of the Secret in which Helm would store the release, in bytes. It is 0 where that is far below any limit.
	ReleaseSize int
}
