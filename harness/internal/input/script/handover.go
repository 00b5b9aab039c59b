package script

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/result"
)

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
