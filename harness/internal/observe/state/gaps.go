package state

import "github.com/seatrial/seatrial/harness/timeline"

// Placeholder is an object, or some keys of one, that seatrial supplied because a stand-in did not.
type Placeholder struct {
	Object   timeline.Ref `json:"object"`
	NeededBy timeline.Ref `json:"neededBy"`
	// Maker is the object whose real program might have made it.
	Maker timeline.Ref `json:"maker"`
}

// Unserved is a custom resource whose CRD is neither in the cluster nor in the run.
type Unserved struct {
	Object     timeline.Ref `json:"object"`
	APIVersion string       `json:"apiVersion"`
}
