package script

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
)

// Engines lists the engines that a run needs, given its own. That one comes first.
func (p *Script) Engines(own engine.ID) []engine.ID {
	all := []engine.ID{own}
	for _, step := range p.Steps {
		needed := []engine.ID{step.EngineOr(own)}
		if step.Action == result.Interrupt && step.Skipped == "" {
			needed = append(needed, Killable(needed[0]))
		}
		for _, id := range needed {
			if !slices.ContainsFunc(all, id.Equal) {
				all = append(all, id)
			}
		}
	}
	return all
}

// FirstEngine is the engine that installs the release.
func (p *Script) FirstEngine(own engine.ID) engine.ID {
	for _, step := range p.Steps {
		if step.Action.ByEngine() {
			return step.EngineOr(own)
		}
	}
	return own
}

// Killable is the engine that makes the try which an interrupt kills. Other runs share helm-controller, so its model is killed in its place.
func Killable(id engine.ID) engine.ID {
	if id.Family == engine.Flux {
		return engine.ID{Family: engine.FluxModel, Options: id.Options}
	}
	return id
}

// On is a copy of the script for a run whose own engine is given: each step has the revision that its engine renders it with.
// It leaves out a step in which its engine could not take the release over, as happens when the steps before it are skipped.
func (p *Script) On(own engine.ID) *Script {
	on := *p
	on.Steps = slices.Clone(p.Steps)
	// shift is how far Helm's revisions are from the count of deployments.
	shift, stored := 0, true
	var holder engine.ID
	for i := range on.Steps {
		step := &on.Steps[i]
		if !step.Action.ByEngine() {
			continue
		}
		id := step.EngineOr(own)
		if holder.Family != "" && step.Skipped == "" {
			if err := CheckHandOver(holder, id, step.Action); err != nil {
				step.Skipped = err.Error()
			}
		}
		if step.Skipped != "" {
			continue
		}
		semantics := registry.Semantics(id)
		if holder = id; step.Action == result.Uninstall {
			holder = engine.ID{}
		}
		installs := step.Revision == 1
		switch {
		case step.Action == result.Install || step.Action == result.Interrupt && installs:
			shift = 0
		case semantics.StoresRelease && !stored:
			shift = 1 - step.Revision
		}
		if step.Action == result.Interrupt && semantics.StoresRelease {
			if !semantics.RollsBack() {
				shift++ // the killed revision
			} else if !installs {
				shift += 2 // and the rollback that frees it
			}
		}
		step.Revision, stored = step.Revision+shift, semantics.StoresRelease
		if step.Action == result.Rollback && semantics.RollsBack() && step.Revision < 3 {
			step.Skipped = "Helm has stored no revision from before it took the release over"
			shift--
		}
	}
	on.linkReused(own)
	return &on
}

// linkReused gives each step that reuses values the release that Helm has stored by then, if all went well.
func (p *Script) linkReused(own engine.ID) {
	var stored []*chart.Release
	for i := range p.Steps {
		step := &p.Steps[i]
		if !step.Action.ByEngine() || step.Skipped != "" || step.Action == result.Test {
			continue
		}
		semantics := registry.SemanticsOf(step.EngineOr(own), step.Release)
		if step.Action == result.Uninstall || !semantics.StoresRelease {
			stored = nil
			continue
		}
		switch last := len(stored) - 1; {
		case step.Revision == 1 || last < 0:
		case step.Action == result.Rollback && semantics.RollsBack():
			step.Reuses = stored[max(last-1, 0)].Reuses
		case semantics.ReusesValues:
			step.Reuses = stored[last]
		}
		stored = append(stored, &step.Release)
	}
}

// CheckHandOver says why one engine cannot take a release over from another with that action. Both IDs must have passed registry.Check.
func CheckHandOver(from, to engine.ID, action result.Action) error {
	if from.Equal(to) {
		return nil
	}
	if definition, _ := registry.Find(to); from.Family == to.Family && from.Version != to.Version && definition.Namespace != "" {
		return fmt.Errorf("%s cannot take a release over from %s: a cluster runs one version of a controller", to, from)
	}
	// Helm's command needs nothing but Helm's storage, for any action.
	if action == result.Upgrade || action == result.Redeploy || registry.Semantics(from).StoresRelease && registry.Semantics(to).RollsBack() {
		return nil
	}
	return fmt.Errorf("%s cannot take a release over from %s in the step %s: let it upgrade or redeploy first", to, from, action)
}

// Since lists the steps that engines took on the standing release before that one, the latest first.
func (p *Script) Since(index int) (earlier []Step) {
	for _, step := range slices.Backward(p.Steps[:index]) {
		if step.Action == result.Uninstall && step.Skipped == "" {
			break
		}
		if step.Action.ByEngine() && step.Skipped == "" {
			earlier = append(earlier, step)
		}
	}
	return earlier
}
