package state

import (
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Edit is a patch, a scale or a delete of a live object, and what became of it. It holds paths, and no values.
type Edit struct {
	Action result.Action `json:"action"`
	Object timeline.Ref  `json:"object"`
	// Fields are those that it changed, and Dropped those that it sent and that came back otherwise.
	Fields  []string `json:"fields,omitempty"`
	Dropped []string `json:"dropped,omitempty"`
	// Webhooks are the mutating ones that a write with dropped fields went through.
	Webhooks []string `json:"webhooks,omitempty"`
	// Undone is nil while the edit stands.
	Undone *Undoing `json:"undone,omitempty"`
}

// Undoing is the write that overwrote an edit.
type Undoing struct {
	// Manager is its field manager, and After the seconds since the edit.
	Manager string  `json:"manager"`
	After   float64 `json:"after"`
}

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
