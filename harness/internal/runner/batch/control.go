package batch

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
)

// addControls adds, for each group with a suspected deadlock and no control run, one that goes as far as that step.
func (b *Batch) addControls(ctx context.Context) (added []*job) {
	if !b.PrePull || ctx.Err() != nil {
		return nil
	}
	for _, j := range b.viable() {
		suspect := slices.IndexFunc(j.run.Steps, func(step run.Step) bool { return analysis.NeedsControl(facts.Of(step.Evidence)) })
		if suspect < 0 || j.run.Script.Steps[suspect].Recovers || slices.ContainsFunc(b.jobs, func(other *job) bool { return other.Group == j.Group && other.run.EngineID.Equal(registry.Control()) }) {
			continue
		}
		entry, shorter := j.Entry, *j.Script
		shorter.Steps = slices.Clone(shorter.Steps[:suspect+1])
		for i := range shorter.Steps {
			shorter.Steps[i].Engine = engine.ID{} // an engine that waits would hang there too
		}
		entry.Script, entry.Choice, entry.EngineNote = &shorter, registry.Choice{ID: registry.Control()}, ""
		control := b.Options.job(entry)
		control.run.Cluster = b.cluster.ClusterInfo
		b.jobs = append(b.jobs, control)
		if control.failure = control.run.Prerender(ctx); control.failure == nil {
			added = append(added, control)
		}
	}
	return added
}

// corroborate gives each group's runs what its control run showed.
func (b *Batch) corroborate() {
	for _, control := range b.jobs {
		if !control.run.EngineID.Equal(registry.Control()) {
			continue
		}
		for i, step := range control.run.Steps {
			shown := analysis.Corroborate(facts.Of(step.Evidence))
			for _, j := range b.jobs {
				if j.Group == control.Group && i < len(j.run.Steps) {
					j.run.Steps[i].Evidence.Control = shown
				}
			}
		}
	}
}
