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
