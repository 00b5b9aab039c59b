package trial

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
)

// Serve gives an engine with the release of its controller that a run will meet, and a note if that is not the usual one.
type Serve func(engine.ID) (served engine.ID, note string)

// ServedBy is the trial with each of its engines, those of single steps too, as serve gives it. Only the first call asks.
func (t Trial) ServedBy(serve Serve) Trial {
	if t.isServed {
		return t
	}
	served := func(id engine.ID) engine.ID {
		id, note := serve(id)
		t.AddNote(note)
		return id
	}
	own := *t.Script
	own.Steps = slices.Clone(own.Steps)
	for i, step := range own.Steps {
		if step.Engine.Family != "" {
			own.Steps[i].Engine = served(step.Engine)
		}
	}
	t.Choice.ID = served(t.Choice.ID)
	t.Script, t.isServed = &own, true
	return t
}

// AddNote keeps the earlier ones, since a run that hands its release over has several engines.
func (t *Trial) AddNote(note string) {
	if !strings.Contains(t.EngineNote, note) {
		t.EngineNote = strings.TrimPrefix(t.EngineNote+". "+note, ". ")
	}
}
