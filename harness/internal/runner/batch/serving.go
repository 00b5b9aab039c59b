package batch

import (
	"context"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
)

// ServedBy is the entry with each of its engines, those of single steps too, as serve gives it. A nil serve changes nothing.
func (e Entry) ServedBy(serve func(engine.ID) engine.ID) Entry {
	if serve == nil {
		return e
	}
	own := *e.Script
	own.Steps = slices.Clone(own.Steps)
	for i, step := range own.Steps {
		if step.Engine.Family != "" {
			own.Steps[i].Engine = serve(step.Engine)
		}
	}
	e.Script, e.Choice.ID = &own, serve(e.Choice.ID)
	return e
}

// servedJob is the job of an entry, planned for the releases of the controllers that will take it.
func (b *Batch) servedJob(ctx context.Context, entry Entry) *job {
	var notes []string
	if entry.Skipped == "" && entry.Failure == nil {
		entry = entry.ServedBy(func(id engine.ID) engine.ID {
			served, note := b.Env.Serving(ctx, id)
			notes = append(notes, note)
			return served
		})
	}
	j := b.Options.job(entry)
	for _, note := range notes {
		j.addNote(note)
	}
	return j
}

// addNote keeps the earlier ones, since a run that hands its release over has several engines.
func (j *job) addNote(note string) {
	if !strings.Contains(j.note, note) {
		j.note = strings.TrimPrefix(j.note+". "+note, ". ")
	}
}
