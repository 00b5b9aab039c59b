package handover

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Attribute adds a line to each finding of another rule that the former engine would not have caused.
func Attribute(e facts.Step, found []rules.Finding) []rules.Finding {
	if !e.TakesOver() {
		return found
	}
	for i, f := range found {
		if len(f.Objects) > 0 && isCost(e, f) {
			found[i] = f.Say("This is a cost of the hand-over from %s to %s.", e.HandOver.From, e.HandOver.To)
		}
	}
	return found
}

func isCost(e facts.Step, f rules.Finding) bool {
	object, inChart := e.Rendered(f.Objects[0])
	// The former engine would have left such an object as it was.
	isLost := func(o manifest.Object) bool {
		return e.HandOver.LosesLookup && o.LookedUp || e.HandOver.RunsInstallHooks && o.IsInstallOnly()
	}
	switch f.ID {
	case "secret-regenerated":
		return isLost(object)
	case "install-hook-reran": // of an install, it tells the hand-over itself
		return !e.HandOver.Installs && isLost(object)
	case "object-lost":
		return inChart && isLost(object)
	case "needless-rollout":
		return slices.ContainsFunc(e.Where(isLost), func(config manifest.Object) bool {
			used := slices.Contains(object.Needs, config.Ref) || slices.Contains(object.ReadsAtStart, config.Ref)
			return used && len(e.ChangedFields(config.Ref)) > 0
		})
	case "field-conflict":
		byEngine := func(conflict facts.Refusal) bool { return slices.Contains(engineManagers, conflict.By) }
		return len(e.Edits) == 0 && slices.ContainsFunc(e.Refusals().Of(facts.RefusedConflict), byEngine)
	}
	return false
}

// engineManagers are the field managers under which engines write.
var engineManagers = []string{"helm", "helm-controller", "argocd-controller", "kubectl-client-side-apply"}
