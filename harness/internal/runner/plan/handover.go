package plan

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
	former, next := registry.Semantics(from), registry.Semantics(to)
	isHelmCommand := next.StoresRelease && !next.SkipsUnchanged
	switch {
	case action == result.Install, action == result.Upgrade, action == result.Redeploy:
	case action == result.Interrupt && (former.StoresRelease || !next.StoresRelease):
	case former.StoresRelease && isHelmCommand: // it needs nothing but Helm's storage
	default:
		return fmt.Errorf("%s cannot take a release over from %s in the step %s: let it upgrade or redeploy first", to, from, action)
	}
	return nil
}

// Engines lists the engines that take the steps, in a run whose own is given. That one comes first.
func (p *Plan) Engines(own engine.ID) []engine.ID {
	all := []engine.ID{own}
	for _, step := range p.Steps {
		if id := step.EngineOr(own); !slices.ContainsFunc(all, id.Equal) {
			all = append(all, id)
		}
	}
	return all
}
