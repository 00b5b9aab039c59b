package recording

import (
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// described is what a file has in the place of Objects until it is recorded again. Delete this file then, and the lines marked FALLBACK.
type described struct {
	Live    state.Snapshot            `json:"live,omitempty"`
	Drifted map[timeline.Ref][]string `json:"drifted,omitempty"`
}

func (d described) restore(e *facts.Evidence) {
	if d.Live != nil {
		e.Live, e.Drifted = d.Live, d.Drifted
	}
}
